// The degree of interest of each node, given the focus.
// It decides which nodes are shown, how much of the circle each gets, and which are labelled first.

const MAX_SHOWN = 3000; // about; a bigger hierarchy shows its detail only near the focus
const MIN_SHARE = 1e-7; // the least that a shown node has
const NOTABLE_WIDTH = 2e-4; // of the circle; all the notable nodes together take little from the focus
const LABELLED_NOTABLE_COUNT = 15;
const NOTABLE_LABEL_PRIORITY = 0.029; // just below that of the branches with bold labels

/** All the nodes or, if there are too many to show, the biggest. */
function showable(nodes) {
  return nodes.length > MAX_SHOWN ? biggestFirst(nodes).slice(0, MAX_SHOWN) : nodes;
}

/** The number of nodes in a subtree, less those under `skippedChild`, which may be null. */
function subtreeSizeWithout(node, skippedChild) {
  const size = node === TOP ? nodeCount : weights[node];
  return skippedChild === null ? size : size - weights[skippedChild];
}

class Interest {
  constructor() {
    this.shares = new Float32Array(nodeCount + 1); // of the attention, for a node with all that lies beyond it
    this.widths = new Float32Array(nodeCount + 1); // of the circle, for the node alone
    this.labelPriorities = new Float32Array(nodeCount + 1); // within one branch, they follow the subtrees' sizes
  }

  static around(focus) {
    const interest = new Interest();
    if (data.isHierarchy) {
      interest.spreadThroughTree(focus);
    } else {
      interest.spreadByDistance(focus);
    }
    if (focus !== TOP) {
      // Every link of the focus is shown, even one that is not in the spanning tree.
      for (const node of showable(neighboursOf(focus))) {
        interest.raise(node, 0.004, 0.001);
      }
    }
    interest.showNotableNodes();
    interest.shares[focus] = 1;
    interest.labelPriorities[focus] = 1;
    return interest;
  }

  /** The interest part of the way from one focus to another. `progress` runs from 0 to 1. */
  static blend(from, to, progress) {
    if (progress >= 1) return to;
    const blended = new Interest();
    for (let node = 0; node < nodeCount; node++) {
      const share = mix(from.shares[node], to.shares[node], progress);
      if (share <= MIN_SHARE) continue;
      const width = mix(from.widths[node], to.widths[node], progress);
      const labelPriority = mix(from.labelPriorities[node], to.labelPriorities[node], progress);
      blended.raise(node, share, width, labelPriority);
    }
    return blended;
  }

  shownNodes() {
    const nodes = [];
    for (let node = 0; node < nodeCount; node++) {
      if (this.shares[node] > 0) nodes.push(node);
    }
    return nodes;
  }

  /** Gives a node at least these values. */
  raise(node, share, width, labelPriority = share) {
    this.shares[node] = Math.max(this.shares[node], share);
    this.widths[node] = Math.max(this.widths[node], width);
    this.labelPriorities[node] = Math.max(this.labelPriorities[node], labelPriority);
  }

  /** The user's values are what the page is for, so the chief ones are never left out, nor is the way to them. */
  showNotableNodes() {
    for (const [rank, node] of notableNodes.entries()) {
      const isLabelled = rank < LABELLED_NOTABLE_COUNT;
      this.raise(node, 2 * MIN_SHARE, NOTABLE_WIDTH, isLabelled ? NOTABLE_LABEL_PRIORITY : 0);
      for (const ancestor of ancestorsOf(node)) {
        this.raise(ancestor, 2 * MIN_SHARE, 0);
      }
    }
  }

  /** The focus and then each ancestor takes a part of the attention that is left, more if it has more to show. */
  spreadThroughTree(focus) {
    const path = focus === TOP ? [TOP] : [focus, ...ancestorsOf(focus), TOP];
    let remaining = 1;
    let previous = null;
    for (const node of path) {
      const greatestPart = node === focus ? 0.8 : 0.6;
      const typicalSize = node === focus ? 6 : 25; // with many more nodes than this, it takes its greatest part
      const share = remaining * greatestPart * (1 - Math.exp(-subtreeSizeWithout(node, previous) / typicalSize));
      this.spreadThroughSubtree(node, share, previous);
      this.raise(node, 0.02 + remaining / 4, 0.004); // the way to the root always stands out
      remaining -= share;
      previous = node;
    }
  }

  /** Hands a share down from `head`, as far as there is enough of it for a node's children. */
  spreadThroughSubtree(head, headShare, skippedChild) {
    const size = subtreeSizeWithout(head, skippedChild);
    const minSharePerChild = nodeCount > MAX_SHOWN ? 0.5 / MAX_SHOWN : 0;
    const claimOf = node => weights[node] ** 0.75; // a power below 1 leaves room for small branches
    const stack = [{ node: head, share: headShare }];
    while (stack.length > 0) {
      const { node, share } = stack.pop();
      const allChildren = treeChildrenOf(node);
      const showsChildren = share > 0.01 || share >= minSharePerChild * allChildren.length;
      const children = showsChildren ? showable(allChildren).filter(child => child !== skippedChild) : [];

      const width = children.length > 0 ? Math.min(share / 4, 0.025) : share;
      const labelPriority = node === head ? share : (headShare * labelWeights[node]) / size;
      this.raise(node, Math.max(share, MIN_SHARE), width, labelPriority);

      const allClaims = children.reduce((sum, child) => sum + claimOf(child), 0);
      for (const child of children) {
        stack.push({ node: child, share: (share * claimOf(child)) / allClaims });
      }
    }
  }

  /** Without a hierarchy, the interest falls with a node's rank by distance, and rises with its degree. */
  spreadByDistance(focus) {
    const eye = pointOf(focus);
    const distances = Float64Array.from(allNodes, node => distance(eye, pointOf(node)));
    const nearestFirst = allNodes.slice().sort((a, b) => distances[a] - distances[b]);
    for (const [rank, node] of nearestFirst.subarray(0, MAX_SHOWN).entries()) {
      const width = 0.5 / (rank + 20) ** 1.2;
      this.raise(node, width * Math.sqrt(weights[node]), width);
    }
  }
}
