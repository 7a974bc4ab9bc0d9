// The nodes most related to one. The score is 1 - d(a, b) / (r(a) + r(b)), with r the distance from the origin.

const MIN_RELATED_SCORE = 0.005; // a lower score would be shown as 0.00

// For vectors of more than two dimensions, the page holds each node's list.
const storedRelatedNodes = data.related ? unpack(data.related.nodes, Int32Array) : null;
const storedHundredths = data.related ? unpack(data.related.hundredths, Uint8Array) : null;

/** Returns objects of {node, score}, best first. */
function mostRelatedTo(node) {
  const related = data.related ? lookUpRelated(node) : scanForRelated(node);
  return related.filter(other => other.score >= MIN_RELATED_SCORE);
}

function lookUpRelated(node) {
  const related = [];
  for (let rank = 0; rank < data.mostRelated; rank++) {
    const entry = node * data.mostRelated + rank;
    related.push({ node: storedRelatedNodes[entry], score: storedHundredths[entry] / 100 });
  }
  return related;
}

/** For vectors of two dimensions, which are the page's own points. */
function scanForRelated(node) {
  const origin = pointOf(TOP);
  const point = pointOf(node);
  const radius = distance(origin, point);
  const best = [];
  for (let other = 0; other < nodeCount; other++) {
    if (other === node) continue;
    const otherPoint = pointOf(other);
    const viaOrigin = radius + distance(origin, otherPoint);
    const score = viaOrigin > 0 ? 1 - distance(point, otherPoint) / viaOrigin : 1;
    const isFull = best.length === data.mostRelated;
    if (isFull && score <= best.at(-1).score) continue;
    if (isFull) best.pop();
    best.push({ node: other, score });
    best.sort((a, b) => b.score - a.score);
  }
  return best;
}
