// Geometry of the Poincaré disk, in forms that keep their digits within 1e-14 of the rim.
// A point is an array of x and y.

const FULL_TURN = 2 * Math.PI;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const mix = (from, to, share) => from + (to - from) * share;

/** The same angle, between -π and π. */
const wrapAngle = angle => angle - FULL_TURN * Math.round(angle / FULL_TURN);

/** 1 - |point|², which is kept above 0. */
const rimGap = ([x, y]) => Math.max(1 - (x * x + y * y), 1e-16);

function distance(a, b) {
  const flatDistance = Math.hypot(a[0] - b[0], a[1] - b[1]);
  return 2 * Math.asinh(flatDistance / Math.sqrt(rimGap(a) * rimGap(b)));
}

/**
 * The direction of a point as seen from the eye, measured from the direction of the origin.
 * From a deep eye nearly everything lies that way, and angles near 0 keep their order where others would round.
 */
function bearing(eye, point) {
  const norm = Math.hypot(eye[0], eye[1]);
  const outwardX = norm > 0 ? eye[0] / norm : -1;
  const outwardY = norm > 0 ? eye[1] / norm : 0;
  const offsetX = point[0] - eye[0];
  const offsetY = point[1] - eye[1];
  const gap = rimGap(eye);
  const across = gap * (offsetX * outwardY - offsetY * outwardX);
  const towardOrigin = (offsetX * offsetX + offsetY * offsetY) * norm - gap * (offsetX * outwardX + offsetY * outwardY);
  return Math.atan2(across, towardOrigin);
}

/** The point that lies a share of the way along the geodesic from a to b. */
function alongGeodesic(a, b, share) {
  const length = distance(a, b);
  if (share <= 0) return a;
  if (share >= 1 || length < 1e-9) return b;
  // This is a weighted sum on the hyperboloid, projected back to the disk.
  const weightA = Math.sinh((1 - share) * length) / Math.sinh(length);
  const weightB = Math.sinh(share * length) / Math.sinh(length);
  const massA = weightA / rimGap(a);
  const massB = weightB / rimGap(b);
  const mass = massA + massB + (1 - weightA - weightB) / 2;
  return [(massA * a[0] + massB * b[0]) / mass, (massA * a[1] + massB * b[1]) / mass];
}
