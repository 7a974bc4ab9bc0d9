// Draws the view on the canvas, and knows what lies where on it. Pixels are CSS pixels from the top left corner.

const INK = "#1d2330";
const PATH_INK = "#4a5364";
const DISK_FILL = "#fafbfc";
const RIM_COLOUR = "#aab1bc";
const LABEL_HALO = "#ffffffe0";
const DISK_MARGIN = 14; // pixels
const MIN_VALUE_SIZE = 2.8; // pixels; the colour of a smaller dot cannot be read
const MAX_LINKS = 9000;
const MAX_CURVE_TURN = 1.3; // radians; a link that turns more is drawn as an arc, which cuts across the disk
const MAX_ARC_DISTANCE = 200; // disk radii; an arc whose centre lies further off is as good as straight

class Painter {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.labels = []; // from `placeLabels`
    this.hovered = null; // a node
    new ResizeObserver(() => this.paint()).observe(canvas);
    view.addEventListener("arrange", () => this.paint());
  }

  pixelAt(radius, angle) {
    const pixels = this.diskRadius * radius;
    return { x: this.width / 2 + pixels * Math.cos(angle), y: this.height / 2 - pixels * Math.sin(angle) };
  }

  polarAt(x, y) {
    const right = x - this.width / 2;
    const up = this.height / 2 - y;
    return { radius: Math.hypot(right, up) / this.diskRadius, angle: Math.atan2(up, right) };
  }

  /** The node whose label is at a pixel, or else the nearest within `reach` pixels, or null. */
  nodeAt(x, y, reach = 9) {
    const label = this.labels.find(box => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom);
    if (label) return label.node;
    let nearest = null;
    let nearestGap = reach;
    for (const spot of view.spots.values()) {
      const gap = Math.hypot(spot.x - x, spot.y - y) - spot.size;
      if (gap < nearestGap) {
        nearest = spot.node;
        nearestGap = gap;
      }
    }
    return nearest;
  }

  paint() {
    this.resizeAndClear();
    const spots = [...view.spots.values()];
    for (const spot of spots) {
      const pixel = this.pixelAt(spot.radius, spot.angle);
      const maxSize = weights[spot.node] > 1 ? 6.5 : 4.5;
      spot.x = pixel.x;
      spot.y = pixel.y;
      spot.size = clamp(1 + 13 * spot.share ** 0.4, valueTexts.has(spot.node) ? MIN_VALUE_SIZE : 1, maxSize);
    }
    this.paintDisk();
    this.paintLinks(spots);
    if (view.focus !== TOP) this.paintPath(view.focus, 1.6);
    if (this.hovered !== null) this.paintPath(this.hovered, 2.4);
    this.paintNodes(spots);
    this.labels = placeLabels(spots, this.pen, this.width, this.height);
    this.paintLeaderLines();
    this.paintLabels();
  }

  /** Setting a canvas's size also clears it, and resets its pen. */
  resizeAndClear() {
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    this.diskRadius = Math.max(1, Math.min(this.width, this.height) / 2 - DISK_MARGIN);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.lineJoin = "round";
  }

  paintDisk() {
    const pen = this.pen;
    pen.fillStyle = DISK_FILL;
    pen.strokeStyle = RIM_COLOUR;
    pen.arc(this.width / 2, this.height / 2, this.diskRadius, 0, FULL_TURN);
    pen.fill();
    pen.stroke();
  }

  paintLinks(spots) {
    const pen = this.pen;
    let linkCount = 0;
    for (const spot of spots) {
      for (const parent of parentsOf(spot.node)) {
        const parentSpot = view.spots.get(parent);
        if (!parentSpot || linkCount > MAX_LINKS) continue;
        linkCount++;
        const touchesFocus = parent === view.focus || spot.node === view.focus;
        if (touchesFocus || parent === treeParents[spot.node]) {
          const share = Math.min(spot.share, parentSpot.share);
          pen.globalAlpha = clamp(3 * share ** 0.3, 0.15, 0.8);
          pen.lineWidth = clamp(7 * share ** 0.45, 0.7, 2.4);
        } else {
          pen.globalAlpha = 0.12;
          pen.lineWidth = 0.7;
        }
        pen.strokeStyle = colourOf(spot.node);
        this.strokeLink(spot, parentSpot);
      }
    }
    pen.globalAlpha = 1;
  }

  /** Marks a node's links to its parents and on up to the root or, in a network, to its neighbours. */
  paintPath(node, lineWidth) {
    const ownLinks = parentsOrNeighboursOf(node).map(other => [node, other]);
    const linksAbove = ancestorsOf(node).map(ancestor => [ancestor, treeParents[ancestor]]);
    this.pen.strokeStyle = PATH_INK;
    this.pen.lineWidth = lineWidth;
    for (const [from, to] of [...ownLinks, ...linksAbove]) {
      if (view.spots.has(from) && view.spots.has(to)) {
        this.strokeLink(view.spots.get(from), view.spots.get(to));
      }
    }
  }

  strokeLink(a, b) {
    const pen = this.pen;
    const inner = a.radius < b.radius ? a : b;
    const outer = inner === a ? b : a;
    const turn = wrapAngle(outer.angle - inner.angle);
    const turnInPixels = Math.abs(turn) * inner.radius * this.diskRadius;
    pen.beginPath();
    pen.moveTo(inner.x, inner.y);
    if (turnInPixels < 1) {
      pen.lineTo(outer.x, outer.y);
    } else if (view.isTrueScale || Math.abs(turn) > MAX_CURVE_TURN) {
      this.traceGeodesic(inner, outer, turn);
    } else {
      // This curve makes most of its turn near the inner end.
      const control = this.pixelAt(mix(inner.radius, outer.radius, 0.3), inner.angle + 0.8 * turn);
      pen.quadraticCurveTo(control.x, control.y, outer.x, outer.y);
    }
    pen.stroke();
  }

  /** Traces the arc of the circle through both spots that meets the rim at right angles. */
  traceGeodesic(a, b, turn) {
    // Along the ray of each spot, the circle's centre lies midway between the spot and its mirror image in the rim.
    const alongA = (a.radius + 1 / a.radius) / 2;
    const alongB = (b.radius + 1 / b.radius) / 2;
    const acrossA = (alongB - alongA * Math.cos(turn)) / Math.sin(turn);
    const centreDistance = Math.hypot(alongA, acrossA);
    if (!(centreDistance < MAX_ARC_DISTANCE)) {
      this.pen.lineTo(b.x, b.y);
      return;
    }
    const centre = this.pixelAt(centreDistance, a.angle + Math.atan2(acrossA, alongA));
    const radius = this.diskRadius * Math.sqrt(Math.max(0, centreDistance * centreDistance - 1));
    const startAngle = Math.atan2(a.y - centre.y, a.x - centre.x);
    const endAngle = Math.atan2(b.y - centre.y, b.x - centre.x);
    const isAnticlockwise = wrapAngle(endAngle - startAngle) < 0;
    this.pen.arc(centre.x, centre.y, radius, startAngle, endAngle, isAnticlockwise);
  }

  paintNodes(spots) {
    const pen = this.pen;
    const leastFirst = [...spots].reverse();
    leastFirst.sort((a, b) => valueTexts.has(a.node) - valueTexts.has(b.node)); // so that grey hides no value
    for (const { node, x, y, size } of leastFirst) {
      const isMarked = node === view.focus || node === this.hovered;
      pen.fillStyle = colourOf(node);
      pen.beginPath();
      pen.arc(x, y, isMarked ? size + 1 : size, 0, FULL_TURN);
      pen.fill();
      if (isMarked) {
        this.strokeWith(INK, 2);
      } else if (size >= 3) {
        this.strokeWith("#fff", 0.8);
      }
    }
  }

  paintLeaderLines() {
    for (const label of this.labels) {
      if (label.gap === 0) continue;
      const { x, y } = view.spots.get(label.node);
      this.pen.beginPath();
      this.pen.moveTo(x, y);
      this.pen.lineTo(clamp(x, label.left, label.right), clamp(y, label.top, label.bottom));
      this.strokeWith(INK, 0.7);
    }
  }

  paintLabels() {
    const pen = this.pen;
    pen.textBaseline = "middle";
    pen.fillStyle = INK;
    pen.strokeStyle = LABEL_HALO;
    pen.lineWidth = 4;
    for (const label of this.labels) {
      const y = label.top + label.height / 2;
      pen.font = label.font;
      pen.strokeText(label.text, label.left, y);
      pen.fillText(label.text, label.left, y);
    }
  }

  strokeWith(colour, lineWidth) {
    this.pen.strokeStyle = colour;
    this.pen.lineWidth = lineWidth;
    this.pen.stroke();
  }
}
