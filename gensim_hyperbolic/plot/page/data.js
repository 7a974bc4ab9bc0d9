// The nodes and their links. A node is a position in `data.keys`.

const data = JSON.parse(document.getElementById("data").textContent);

function unpacked(text, ArrayType) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

const count = data.keys.length;
const TOP = count; // a node above all the roots; the overview is centred on it
const points = unpacked(data.points, Float64Array);
const weights = unpacked(data.weights, Int32Array);
const labelWeights = weights.slice();
for (const [node, weight] of data.trunks) labelWeights[node] = weight;
const groups = unpacked(data.groups, Int8Array);
const treeParents = unpacked(data.treeParents, Int32Array).map(parent => (parent < 0 ? TOP : parent));

/** Returns a function from a node to the targets that it owns. */
function lookUp(owners, targets) {
  const starts = new Int32Array(count + 2), sorted = new Int32Array(targets.length);
  for (const owner of owners) starts[owner + 1]++;
  for (let node = 0; node <= count; node++) starts[node + 1] += starts[node];
  const next = starts.slice();
  owners.forEach((owner, i) => { sorted[next[owner]++] = targets[i]; });
  return node => sorted.subarray(starts[node], starts[node + 1]);
}

const linkChildren = unpacked(data.linkChildren, Int32Array), linkParents = unpacked(data.linkParents, Int32Array);
const parentsOf = lookUp(linkChildren, linkParents);
const childrenOf = lookUp(linkParents, linkChildren);
const treeChildrenOf = lookUp(treeParents, treeParents.map((_, node) => node));
const roots = treeChildrenOf(TOP);
const HOME = data.isHierarchy && roots.length === 1 ? roots[0] : TOP;

const neighboursOf = node => [...parentsOf(node), ...childrenOf(node)];
const biggestFirst = nodes => [...nodes].sort((a, b) => weights[b] - weights[a]);
const nameOf = node => data.labels[node] || data.keys[node];
const colourOf = node => data.colours.at(groups[node]);
const pointOf = node => (node === TOP ? [0, 0] : [points[2 * node], points[2 * node + 1]]);

/** From the node's parent up to its root, in the spanning tree. */
function lineOf(node) {
  const line = [];
  for (let above = treeParents[node]; node !== TOP && above !== TOP; above = treeParents[above]) line.push(above);
  return line;
}

/** An element whose strings are added as text, never as markup. */
function element(tag, className, ...contents) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...contents);
  return made;
}

/** A list item that centres the view on its node. */
function nodeItem(node, remark) {
  const swatch = element("span", "swatch"), name = element("bdi", "name", nameOf(node));
  swatch.style.background = colourOf(node);
  const button = element("button", "", swatch, name, element("span", "aside", remark));
  button.addEventListener("click", () => view.flyTo(node));
  return element("li", "", button);
}
