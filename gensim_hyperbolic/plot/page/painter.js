// Draws the view on the canvas, and knows what lies where on it.

const INK = "#1d2330";
const MOST_LABELS = 110, LABELS_TRIED = 900, LONGEST_LABEL = 34, MOST_LINKS = 9000;
const SURE_LABELS = 30; // so many of the biggest subtrees, and the heads of the colours, may be labelled on a line
const LEADER_GAPS = [0, 16, -16, 34, -34, 56, -56, 84, 120, 165]; // pixels outward

class Painter {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.labels = []; // {node, left, top, right, bottom}
    this.hovered = null;
    new ResizeObserver(() => this.paint()).observe(canvas);
    view.addEventListener("arrange", () => this.paint());
  }

  /** In CSS pixels from the canvas's top left corner. */
  pixelAt(radius, angle) {
    const reach = this.rim * radius;
    return [this.width / 2 + reach * Math.cos(angle), this.height / 2 - reach * Math.sin(angle)];
  }

  polarAt(x, y) {
    const right = x - this.width / 2, up = this.height / 2 - y;
    return { radius: Math.hypot(right, up) / this.rim, angle: Math.atan2(up, right) };
  }

  /** The node whose label is at a pixel, or else the nearest within reach, or null. */
  nodeAt(x, y, reach = 9) {
    const label = this.labels.find(box => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom);
    if (label) return label.node;
    let nearest = null;
    for (const spot of view.spots.values()) {
      const gap = Math.hypot(spot.x - x, spot.y - y) - spot.size;
      if (gap < reach) [nearest, reach] = [spot.node, gap];
    }
    return nearest;
  }

  paint() {
    const { canvas, pen } = this, spots = [...view.spots.values()];
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    this.rim = Math.max(1, Math.min(this.width, this.height) / 2 - 14);
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const spot of spots) {
      [spot.x, spot.y] = this.pixelAt(spot.radius, spot.angle);
      spot.size = clamp(1 + 13 * spot.share ** 0.4, 1, weights[spot.node] > 1 ? 6.5 : 4.5);
    }
    pen.arc(this.width / 2, this.height / 2, this.rim, 0, TURN);
    Object.assign(pen, { fillStyle: "#fafbfc", strokeStyle: "#aab1bc", lineJoin: "round" });
    pen.fill();
    pen.stroke();
    this.paintLinks(spots);
    this.paintLine(view.focus, 1.6);
    if (this.hovered !== null) this.paintLine(this.hovered, 2.4);
    this.paintNodes(spots);
    this.paintLabels(spots);
  }

  paintLinks(spots) {
    const { pen } = this;
    let drawn = 0;
    for (const spot of spots) {
      for (const parent of parentsOf(spot.node)) {
        const other = view.spots.get(parent);
        if (!other || drawn++ > MOST_LINKS) continue;
        const isMain = parent === treeParents[spot.node] || parent === view.focus || spot.node === view.focus;
        const share = Math.min(spot.share, other.share);
        pen.strokeStyle = colourOf(spot.node);
        pen.globalAlpha = isMain ? clamp(3 * share ** 0.3, 0.15, 0.8) : 0.12;
        pen.lineWidth = isMain ? clamp(7 * share ** 0.45, 0.7, 2.4) : 0.7;
        this.strokeLink(spot, other);
      }
    }
    pen.globalAlpha = 1;
  }

  /** A node's links to its parents and on up to the root or, in a network, to its neighbours. */
  paintLine(node, lineWidth) {
    if (node === TOP) return;
    const first = (data.isHierarchy ? [...parentsOf(node)] : neighboursOf(node)).map(other => [node, other]);
    Object.assign(this.pen, { strokeStyle: "#4a5364", lineWidth });
    for (const link of [...first, ...lineOf(node).map(above => [above, treeParents[above]])]) {
      const [a, b] = link.map(end => view.spots.get(end));
      if (a && b) this.strokeLink(a, b);
    }
  }

  strokeLink(a, b) {
    const { pen } = this, [inner, outer] = a.radius < b.radius ? [a, b] : [b, a];
    const turn = wrapped(outer.angle - inner.angle);
    const bend = this.pixelAt(mix(inner.radius, outer.radius, 0.3), inner.angle + 0.8 * turn);
    pen.beginPath();
    pen.moveTo(inner.x, inner.y);
    if (Math.abs(turn) * inner.radius * this.rim < 1) pen.lineTo(outer.x, outer.y);
    else if (view.isTrueScale || Math.abs(turn) > 1.3) this.traceGeodesic(inner, outer, turn);
    else pen.quadraticCurveTo(...bend, outer.x, outer.y);
    pen.stroke();
  }

  /** An arc of the circle through both ends that meets the rim at right angles. */
  traceGeodesic(a, b, turn) {
    const [reachA, reachB] = [a, b].map(end => (end.radius + 1 / end.radius) / 2);
    const aside = (reachB - reachA * Math.cos(turn)) / Math.sin(turn), reach = Math.hypot(reachA, aside);
    if (!(reach < 200)) return this.pen.lineTo(b.x, b.y);
    const [x, y] = this.pixelAt(reach, a.angle + Math.atan2(aside, reachA));
    const [from, to] = [a, b].map(end => Math.atan2(end.y - y, end.x - x));
    this.pen.arc(x, y, this.rim * Math.sqrt(Math.max(0, reach * reach - 1)), from, to, wrapped(to - from) < 0);
  }

  paintNodes(spots) {
    const { pen } = this;
    for (const { node, x, y, size } of [...spots].reverse()) {
      const isMarked = node === view.focus || node === this.hovered;
      pen.fillStyle = colourOf(node);
      pen.beginPath();
      pen.arc(x, y, size + isMarked, 0, TURN);
      pen.fill();
      if (size < 3 && !isMarked) continue;
      Object.assign(pen, isMarked ? { strokeStyle: INK, lineWidth: 2 } : { strokeStyle: "#fff", lineWidth: 0.8 });
      pen.stroke();
    }
  }

  paintLabels(spots) {
    const { pen } = this, { merits } = view.interest, labelled = [], texts = [];
    const ranked = [...spots].sort((a, b) => merits[b.node] - merits[a.node]);
    const isHead = spot => view.focus === HOME && data.heads.includes(spot.node);
    const sure = new Set(data.isHierarchy ? [...ranked.slice(0, SURE_LABELS), ...ranked.filter(isHead)] : []);
    const covers = (box, { x, y }) => box.left - 2 < x && x < box.right + 2 && box.top - 2 < y && y < box.bottom + 2;
    const isFree = box =>
      !this.labels.some(other => overlap(box, other)) && ![...sure, ...labelled].some(other => covers(box, other));
    this.labels = [];
    for (const spot of new Set([...sure, ...ranked.slice(0, LABELS_TRIED)])) {
      if (labelled.length === MOST_LABELS) break;
      if (this.labels.some(box => covers(box, spot))) continue;
      const letters = [...nameOf(spot.node)];
      const text = letters.slice(0, LONGEST_LABEL).join("") + (letters.length > LONGEST_LABEL ? "…" : "");
      const height = spot.node === view.focus ? 17 : merits[spot.node] > 0.03 ? 14 : 12;
      const font = (pen.font = `${height > 12 || isHead(spot) ? 600 : 400} ${height}px system-ui, sans-serif`);
      const width = pen.measureText(text).width, gaps = sure.has(spot) ? LEADER_GAPS : [0];
      const box = gaps.flatMap(gap => this.boxesBeside(spot, width, height, gap)).find(isFree);
      if (!box) continue;
      if (box.gap) this.strokeLeader(spot, box);
      this.labels.push(box);
      labelled.push(spot);
      texts.push({ text, font, x: box.left, y: box.top + height / 2 });
    }
    Object.assign(pen, { textBaseline: "middle", strokeStyle: "#ffffffe0", fillStyle: INK, lineWidth: 4 });
    for (const { text, font, x, y } of texts) {
      pen.font = font;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }

  strokeLeader({ x, y }, box) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: INK, lineWidth: 0.7 });
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(clamp(x, box.left, box.right), clamp(y, box.top, box.bottom));
    pen.stroke();
  }

  /** The places on the canvas for a node's label, outward first. One at a gap also moves along the node's ray. */
  boxesBeside({ node, x, y, size, angle }, width, height, gap) {
    const outwardness = ([right, down]) => 2 * right * Math.cos(angle) - down * Math.sin(angle);
    return [[1, 0], [-1, 0], [0, 1], [0, -1]]
      .sort((a, b) => outwardness(b) - outwardness(a))
      .map(([right, down]) => {
        const left = x + gap * Math.cos(angle) - width / 2 + right * (width / 2 + size + 4);
        const top = y - gap * Math.sin(angle) - height / 2 + down * (height / 2 + size + 3);
        return { node, gap, left, top, right: left + width, bottom: top + height };
      })
      .filter(box => box.left >= 0 && box.top >= 0 && box.right <= this.width && box.bottom <= this.height);
  }
}

const overlap = (a, b) => a.left < b.right + 6 && b.left < a.right + 6 && a.top < b.bottom + 3 && b.top < a.bottom + 3;
const painter = new Painter(document.getElementById("disk"));
painter.paint();
