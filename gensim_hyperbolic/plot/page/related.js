// The nodes most related to one: 1 - d(a, b) / (r(a) + r(b)), with r the distance from the origin.

const stored = data.related && {
  nodes: unpacked(data.related.nodes, Int32Array),
  hundredths: unpacked(data.related.hundredths, Uint8Array),
};

/** As {node, score}, best first. Without those that share nothing, as all do with a root at the origin. */
const relatedTo = node => (stored ? storedFor(node) : scannedFor(node)).filter(({ score }) => score >= 0.005);

function storedFor(node) {
  const places = Array.from({ length: data.mostRelated }, (_, rank) => node * data.mostRelated + rank);
  return places.map(place => ({ node: stored.nodes[place], score: stored.hundredths[place] / 100 }));
}

/** For vectors of two dimensions, which are the page's own points. */
function scannedFor(node) {
  const point = pointOf(node), origin = pointOf(TOP), radius = distance(origin, point), best = [];
  for (let other = 0; other < count; other++) {
    const way = radius + distance(origin, pointOf(other));
    const score = way ? 1 - distance(point, pointOf(other)) / way : 1;
    if (other === node || score <= best[data.mostRelated - 1]?.score) continue;
    best.push({ node: other, score });
    best.sort((a, b) => b.score - a.score).splice(data.mostRelated);
  }
  return best;
}
