// What matters around one node: it decides which nodes are shown, and how much of the circle each gets.

const MOST_SHOWN = 3000; // about; a bigger hierarchy shows its detail only near the focus
const someOf = nodes => (nodes.length > MOST_SHOWN ? biggestFirst(nodes).slice(0, MOST_SHOWN) : nodes);
const sizeOf = node => (node === TOP ? count : node < 0 ? 0 : weights[node]);

class Interest {
  constructor() {
    this.shares = new Float32Array(count + 1); // of the attention, for a node with all that lies beyond it
    this.widths = new Float32Array(count + 1); // of the circle, for the node alone
    this.merits = new Float32Array(count + 1); // for a label: within one branch, as the sizes of the subtrees
  }

  static around(focus) {
    const interest = new Interest();
    if (data.isHierarchy) interest.followTree(focus);
    else interest.followDistances(focus);
    for (const node of focus === TOP ? [] : someOf(neighboursOf(focus))) interest.raise(node, 0.004, 0.001);
    interest.shares[focus] = interest.merits[focus] = 1;
    return interest;
  }

  static blend(from, to, share) {
    if (share >= 1) return to;
    const blended = new Interest();
    for (let node = 0; node < count; node++) {
      const mixed = mix(from.shares[node], to.shares[node], share);
      if (mixed <= 1e-7) continue;
      const width = mix(from.widths[node], to.widths[node], share);
      blended.raise(node, mixed, width, mix(from.merits[node], to.merits[node], share));
    }
    return blended;
  }

  get nodes() {
    const nodes = [];
    for (let node = 0; node < count; node++) if (this.shares[node] > 0) nodes.push(node);
    return nodes;
  }

  raise(node, share, width, merit = share) {
    this.merits[node] = Math.max(this.merits[node], merit);
    this.shares[node] = Math.max(this.shares[node], share);
    this.widths[node] = Math.max(this.widths[node], width);
  }

  /** The focus and then each ancestor takes a part of the attention that is left, more if it has more to show. */
  followTree(focus) {
    let left = 1, below = -1;
    for (const node of focus === TOP ? [TOP] : [focus, ...lineOf(focus), TOP]) {
      const unseen = sizeOf(node) - sizeOf(below);
      const share = left * (below < 0 ? 0.8 : 0.6) * (1 - Math.exp(-unseen / (below < 0 ? 6 : 25)));
      this.handDown(node, share, below);
      this.raise(node, 0.02 + left / 4, 0.004);
      left -= share;
      below = node;
    }
  }

  handDown(top, topShare, skipped) {
    const claim = node => weights[node] ** 0.75, least = count > MOST_SHOWN ? 0.5 / MOST_SHOWN : 0;
    const waiting = [[top, topShare]];
    while (waiting.length) {
      const [node, share] = waiting.pop();
      const all = treeChildrenOf(node), isOpen = share > 0.01 || share >= least * all.length;
      const children = isOpen ? someOf(all).filter(child => child !== skipped) : [];
      const merit = node === top ? share : (topShare * labelWeights[node]) / (sizeOf(top) - sizeOf(skipped));
      this.raise(node, Math.max(share, 1e-7), children.length ? Math.min(share / 4, 0.025) : share, merit);
      const claims = children.reduce((sum, child) => sum + claim(child), 0);
      for (const child of children) waiting.push([child, (share * claim(child)) / claims]);
    }
  }

  followDistances(focus) {
    const eye = pointOf(focus), lengths = Float64Array.from(weights, (_, node) => distance(eye, pointOf(node)));
    const nearest = weights.map((_, node) => node).sort((a, b) => lengths[a] - lengths[b]).subarray(0, MOST_SHOWN);
    nearest.forEach((node, rank) => {
      const width = 0.5 / (rank + 20) ** 1.2;
      this.raise(node, width * Math.sqrt(weights[node]), width);
    });
  }
}
