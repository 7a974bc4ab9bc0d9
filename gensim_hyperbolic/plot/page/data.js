// The nodes and their links. A node is a position in `data.keys`.

const data = JSON.parse(document.getElementById("data").textContent);

/** Reads a typed array from base64. */
function unpack(text, ArrayType) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = characters.charCodeAt(i);
  }
  return new ArrayType(bytes.buffer);
}

const nodeCount = data.keys.length;
const TOP = nodeCount; // an extra node at the origin, which is the parent of all roots

/** Takes the two ends of some links, and returns a function from a source to its targets. */
function adjacency(sources, targets) {
  const starts = new Int32Array(nodeCount + 2);
  for (const source of sources) {
    starts[source + 1]++;
  }
  for (let node = 0; node <= nodeCount; node++) {
    starts[node + 1] += starts[node];
  }
  const sortedTargets = new Int32Array(targets.length);
  const nextFree = starts.slice();
  for (const [link, source] of sources.entries()) {
    sortedTargets[nextFree[source]] = targets[link];
    nextFree[source]++;
  }
  return node => sortedTargets.subarray(starts[node], starts[node + 1]);
}

const points = unpack(data.points, Float64Array);
const colourGroups = unpack(data.groups, Int8Array);

// A node's weight is the size of its subtree or, in a network, its degree plus 1.
// A node in the middle of a chain weighs less for labels, or the chain would take them all.
const weights = unpack(data.weights, Int32Array);
const labelWeights = weights.slice();
for (const [node, weight] of data.chainWeights) {
  labelWeights[node] = weight;
}

// All the links.
const linkChildren = unpack(data.linkChildren, Int32Array);
const linkParents = unpack(data.linkParents, Int32Array);
const parentsOf = adjacency(linkChildren, linkParents);
const childrenOf = adjacency(linkParents, linkChildren);

// The spanning tree, in which each node has one parent.
const treeParents = unpack(data.treeParents, Int32Array).map(parent => (parent < 0 ? TOP : parent));
const allNodes = treeParents.map((_, node) => node);
const treeChildrenOf = adjacency(treeParents, allNodes);
const roots = treeChildrenOf(TOP);
const HOME = data.isHierarchy && roots.length === 1 ? roots[0] : TOP; // the centre of the overview

const nameOf = node => data.labels[node] || data.keys[node];
const colourOf = node => data.colours.at(colourGroups[node]); // the group -1 has the last colour
const pointOf = node => (node === TOP ? [0, 0] : [points[2 * node], points[2 * node + 1]]);
const neighboursOf = node => [...parentsOf(node), ...childrenOf(node)];
const biggestFirst = nodes => [...nodes].sort((a, b) => weights[b] - weights[a]);

/** The key of a node that is shown by its label, and otherwise "". */
function hiddenKeyOf(node) {
  return data.labels[node] ? data.keys[node] : "";
}

/** A node's parents or, in a network, its neighbours. */
function parentsOrNeighboursOf(node) {
  return data.isHierarchy ? [...parentsOf(node)] : neighboursOf(node);
}

/** A node and all that `nextOf` leads to from it, the nearest first. */
function reachedFrom(node, nextOf) {
  const reached = new Set([node]);
  for (const member of reached) {
    for (const next of nextOf(member)) reached.add(next);
  }
  return [...reached];
}

const branchSizes = new Map();

/** The number of a node's descendants through any parent, with itself. `weights` counts only the spanning tree. */
function branchSizeOf(node) {
  if (linkChildren.length === nodeCount - roots.length) return weights[node]; // there are no other links
  if (!branchSizes.has(node)) branchSizes.set(node, reachedFrom(node, childrenOf).length);
  return branchSizes.get(node);
}

/** The ancestors above a node's parents, through any of those. */
function furtherAncestorsOf(node) {
  return reachedFrom(node, parentsOf).slice(1 + parentsOf(node).length);
}

/** The nodes from a node's parent up to its root, in the spanning tree. */
function ancestorsOf(node) {
  const ancestors = [];
  if (node === TOP) return ancestors;
  for (let ancestor = treeParents[node]; ancestor !== TOP; ancestor = treeParents[ancestor]) {
    ancestors.push(ancestor);
  }
  return ancestors;
}
