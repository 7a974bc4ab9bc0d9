// Where the eye is, and where that puts each shown node. Radii run from 0 to 1, and angles anticlockwise.

const FLIGHT_MILLISECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 650;
const CLEARING = 0.12; // a radius that even very near nodes are pushed out to, so that they clear the centred one

class View extends EventTarget {
  constructor(focus) {
    super();
    this.focus = focus;
    this.eye = pointOf(focus);
    this.interest = Interest.around(focus);
    this.zoom = 1;
    this.isTrueScale = false;
    this.flight = null;
    this.spots = new Map(); // node to {node, share, length, radius, angle}, with the greatest share first
    this.arrange();
  }

  /** The start of a move toward a node, to be passed to `advance`. */
  journeyTo(node) {
    return { node, eye: this.eye, from: this.interest, to: Interest.around(node) };
  }

  advance(journey, share) {
    this.interest = Interest.blend(journey.from, journey.to, share);
    this.eye = between(journey.eye, pointOf(journey.node), share);
  }

  setFocus(node) {
    this.focus = node;
    this.dispatchEvent(new Event("focus"));
  }

  flyTo(node) {
    const journey = (this.flight = this.journeyTo(node)), started = performance.now(), zoom = this.zoom;
    const step = () => {
      if (this.flight !== journey) return;
      const time = Math.min(1, (performance.now() - started) / FLIGHT_MILLISECONDS);
      const share = time * time * (3 - 2 * time);
      this.zoom = mix(zoom, 1, share);
      this.advance(journey, share);
      this.arrange();
      if (time < 1) requestAnimationFrame(step);
      else this.flight = null;
    };
    this.setFocus(node);
    requestAnimationFrame(step);
  }

  /** Place the nodes so that `pin.node` lies at `pin.radius` and `pin.angle`, or else so that they turn least. */
  arrange(pin = null) {
    const { shares, widths, nodes } = this.interest;
    const spots = nodes.map(node => {
      const point = pointOf(node), length = distance(this.eye, point);
      return { node, share: shares[node], length, radius: Math.tanh(length / 2), angle: bearing(this.eye, point) };
    });
    if (!this.isTrueScale) {
      spreadRadii(spots, this.zoom);
      spreadAngles(spots, widths);
    }
    const pinned = spots.find(spot => spot.node === pin?.node);
    if (pinned && !this.isTrueScale) moveRing(spots, pinned.radius, Math.min(pin.radius, 0.99));
    const turn = pinned ? pin.angle - pinned.angle : this.calmestTurn(spots);
    for (const spot of spots) spot.angle += turn;
    this.spots = new Map(spots.sort((a, b) => b.share - a.share).map(spot => [spot.node, spot]));
    this.dispatchEvent(new Event("arrange"));
  }

  calmestTurn(spots) {
    let x = 0, y = 0;
    for (const { node, share, radius, angle } of spots) {
      const before = this.spots.get(node);
      if (!before) continue;
      const weight = Math.min(share, before.share) * radius * before.radius;
      x += weight * Math.cos(before.angle - angle);
      y += weight * Math.sin(before.angle - angle);
    }
    return Math.atan2(y, x);
  }
}

/** Put the nearest nodes that matter a third of the way out, and most of the rest well inside the rim. */
function spreadRadii(spots, zoom) {
  const weightOf = spot => Math.min(spot.share, 0.03) * Math.sqrt(spot.length); // 0 for a node at the eye
  const sumOf = valueOf => spots.reduce((sum, spot) => sum + valueOf(spot) * weightOf(spot), 0);
  const total = sumOf(() => 1), mean = sumOf(spot => spot.length) / total;
  if (!(mean > 0)) return;
  const spread = Math.sqrt(sumOf(spot => (spot.length - mean) ** 2) / total);
  const near = Math.max(mean - 2 * spread, mean / 8), far = mean + 0.7 * spread;
  const [inner, outer] = [0.2, 0.83].map(Math.atanh);
  const power = clamp(Math.log(outer / inner) / Math.log(far / near), 0.9, 3.5);
  for (const spot of spots) {
    const share = (zoom * spot.length) / far;
    spot.radius = mix(Math.tanh(outer * share ** power), Math.tanh(25 * share), CLEARING);
  }
}

/** Take one radius to another, stretching evenly what lies inside and outside it. */
function moveRing(spots, from, to) {
  if (!(from > 0 && from < 1)) return;
  for (const spot of spots) {
    spot.radius = spot.radius <= from ? (spot.radius * to) / from : mix(to, 1, (spot.radius - from) / (1 - from));
  }
}

/** Keep the nodes' order around the eye, and give each its width of the circle. */
function spreadAngles(spots, widths) {
  const widthOf = spot => widths[spot.node] * Math.min(1, 4 * spot.radius) + 1e-12;
  const total = spots.reduce((sum, spot) => sum + widthOf(spot), 0);
  let used = 0;
  for (const spot of spots.sort((a, b) => a.angle - b.angle)) {
    spot.angle = (TURN * (used + widthOf(spot) / 2)) / total;
    used += widthOf(spot);
  }
}

const view = new View(addressedNode() ?? HOME);
followAddress(view);
