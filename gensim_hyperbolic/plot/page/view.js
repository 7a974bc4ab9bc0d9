// Where the eye is, and where that puts each shown node.
//
// A spot is a shown node: {node, share, distance, radius, angle}. Its distance is from the eye, its radius runs from
// 0 to 1, and its angle is anticlockwise. The painter adds x, y and size, in pixels.

const FLIGHT_MILLISECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : 650;
const CLEARING_RADIUS = 0.12; // even very near nodes are pushed out to this, so that they clear the centred one
const NEAR_RADIUS = 0.2; // before that push, the near nodes that matter lie here
const FAR_RADIUS = 0.83; // and most of the others lie inside this

/** Sends "focus" when another node becomes the focus, and "arrange" when the spots have moved. */
class View extends EventTarget {
  constructor(focus) {
    super();
    this.focus = focus;
    this.eye = pointOf(focus);
    this.interest = Interest.around(focus);
    this.zoom = 1;
    this.isTrueScale = false;
    this.flight = null; // the journey that is being animated
    this.spots = new Map(); // by node, with the greatest share first
    this.arrange();
  }

  /** Plans a move toward a node, to be passed to `advance`. */
  journeyTo(node) {
    return { node, startEye: this.eye, startInterest: this.interest, endInterest: Interest.around(node) };
  }

  /** Moves the eye part of the way through a journey. `progress` runs from 0 to 1. */
  advance(journey, progress) {
    this.interest = Interest.blend(journey.startInterest, journey.endInterest, progress);
    this.eye = alongGeodesic(journey.startEye, pointOf(journey.node), progress);
  }

  setFocus(node) {
    this.focus = node;
    this.dispatchEvent(new Event("focus"));
  }

  flyTo(node) {
    const journey = this.journeyTo(node);
    const startTime = performance.now();
    const startZoom = this.zoom;
    const showFrame = () => {
      if (this.flight !== journey) return; // a drag or another flight has taken over
      const time = Math.min(1, (performance.now() - startTime) / FLIGHT_MILLISECONDS);
      const progress = time * time * (3 - 2 * time); // slow at both ends
      this.zoom = mix(startZoom, 1, progress);
      this.advance(journey, progress);
      this.arrange();
      if (time < 1) {
        requestAnimationFrame(showFrame);
      } else {
        this.flight = null;
      }
    };
    this.flight = journey;
    this.setFocus(node);
    requestAnimationFrame(showFrame);
  }

  /** Places the nodes so that `pin.node` lies at `pin.radius` and `pin.angle`, or else so that they turn least. */
  arrange(pin = null) {
    const spots = this.interest.shownNodes().map(node => this.trueSpotOf(node));
    const pinned = spots.find(spot => spot.node === pin?.node);
    if (!this.isTrueScale) {
      spreadRadii(spots, this.zoom);
      spreadAngles(spots, this.interest.widths);
      if (pinned) moveRing(spots, pinned.radius, Math.min(pin.radius, 0.99));
    }
    const turn = pinned ? pin.angle - pinned.angle : this.calmestTurn(spots);
    for (const spot of spots) {
      spot.angle += turn;
    }
    spots.sort((a, b) => b.share - a.share);
    this.spots = new Map(spots.map(spot => [spot.node, spot]));
    this.dispatchEvent(new Event("arrange"));
  }

  /** Where a node lies in the true disk around the eye. */
  trueSpotOf(node) {
    const point = pointOf(node);
    const fromEye = distance(this.eye, point);
    return {
      node,
      share: this.interest.shares[node],
      distance: fromEye,
      radius: Math.tanh(fromEye / 2),
      angle: bearing(this.eye, point),
    };
  }

  /** The turn that keeps new spots nearest to the present ones: a weighted mean of their changes of angle. */
  calmestTurn(spots) {
    let x = 0;
    let y = 0;
    for (const spot of spots) {
      const before = this.spots.get(spot.node);
      if (!before) continue;
      const weight = Math.min(spot.share, before.share) * spot.radius * before.radius;
      x += weight * Math.cos(before.angle - spot.angle);
      y += weight * Math.sin(before.angle - spot.angle);
    }
    return Math.atan2(y, x);
  }
}

/** The mean of some value over the spots, weighted toward those that matter. It is NaN if all are at the eye. */
function meanOver(spots, valueOf) {
  let sum = 0;
  let totalWeight = 0;
  for (const spot of spots) {
    const weight = Math.min(spot.share, 0.03) * Math.sqrt(spot.distance);
    sum += valueOf(spot) * weight;
    totalWeight += weight;
  }
  return sum / totalWeight;
}

/** Rescales the distances by a power law, so that the nodes that matter fill the disk. */
function spreadRadii(spots, zoom) {
  const mean = meanOver(spots, spot => spot.distance);
  if (!(mean > 0)) return;
  const deviation = Math.sqrt(meanOver(spots, spot => (spot.distance - mean) ** 2));
  const nearDistance = Math.max(mean - 2 * deviation, mean / 8);
  const farDistance = mean + 0.7 * deviation;

  const near = Math.atanh(NEAR_RADIUS);
  const far = Math.atanh(FAR_RADIUS);
  const power = clamp(Math.log(far / near) / Math.log(farDistance / nearDistance), 0.9, 3.5);
  for (const spot of spots) {
    const relativeDistance = (zoom * spot.distance) / farDistance;
    const radius = Math.tanh(far * relativeDistance ** power);
    const push = Math.tanh(25 * relativeDistance); // about 1 for any node that is not at the eye
    spot.radius = mix(radius, push, CLEARING_RADIUS);
  }
}

/** Keeps the nodes' order around the eye, and gives each its width of the circle. */
function spreadAngles(spots, widths) {
  const widthOf = spot => widths[spot.node] * Math.min(1, 4 * spot.radius) + 1e-12; // the middle needs none
  const totalWidth = spots.reduce((sum, spot) => sum + widthOf(spot), 0);
  spots.sort((a, b) => a.angle - b.angle);
  let usedWidth = 0;
  for (const spot of spots) {
    spot.angle = (FULL_TURN * (usedWidth + widthOf(spot) / 2)) / totalWidth;
    usedWidth += widthOf(spot);
  }
}

/** Takes one radius to another, and stretches evenly what lies inside and outside it. */
function moveRing(spots, from, to) {
  if (!(from > 0 && from < 1)) return;
  for (const spot of spots) {
    if (spot.radius <= from) {
      spot.radius = (spot.radius * to) / from;
    } else {
      spot.radius = mix(to, 1, (spot.radius - from) / (1 - from));
    }
  }
}
