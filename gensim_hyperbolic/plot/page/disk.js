// Geometry of the Poincaré disk, in forms that keep their digits within 1e-14 of the rim.

const TURN = 2 * Math.PI;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const mix = (from, to, share) => from + (to - from) * share;
const wrapped = angle => angle - TURN * Math.round(angle / TURN);
const roomOf = (x, y) => Math.max(1 - (x * x + y * y), 1e-16);

function distance([ax, ay], [bx, by]) {
  return 2 * Math.asinh(Math.hypot(ax - bx, ay - by) / Math.sqrt(roomOf(ax, ay) * roomOf(bx, by)));
}

/** The direction of a point as seen from the eye, measured from the way back to the origin.
 *  From a deep eye nearly everything lies that way, and angles near 0 keep their order where others would round. */
function bearing([eyeX, eyeY], [x, y]) {
  const norm = Math.hypot(eyeX, eyeY), room = roomOf(eyeX, eyeY);
  const [outX, outY] = norm ? [eyeX / norm, eyeY / norm] : [-1, 0];
  const gapX = x - eyeX, gapY = y - eyeY;
  const back = (gapX * gapX + gapY * gapY) * norm - room * (gapX * outX + gapY * outY);
  return Math.atan2(room * (gapX * outY - gapY * outX), back);
}

/** The point that lies a share of the way along the geodesic from a to b. */
function between(a, b, share) {
  const length = distance(a, b);
  if (share <= 0) return a;
  if (share >= 1 || length < 1e-9) return b;
  const fromA = Math.sinh((1 - share) * length) / Math.sinh(length);
  const fromB = Math.sinh(share * length) / Math.sinh(length);
  const massA = fromA / roomOf(...a), massB = fromB / roomOf(...b);
  const mass = massA + massB + (1 - fromA - fromB) / 2;
  return [(massA * a[0] + massB * b[0]) / mass, (massA * a[1] + massB * b[1]) / mass];
}
