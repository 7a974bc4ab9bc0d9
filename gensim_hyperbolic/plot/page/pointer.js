// Dragging, clicking, hovering and scrolling on the canvas.

const SLACK = 5; // pixels that a click may move
const DETENT = 40; // pixels that a drag rests between one guide and the next
const ARRIVED = 0.05; // a radius at which a dragged node counts as centred

/** A drag pulls one node, its guide, toward the middle or around it. So the eye only ever travels toward a node:
 *  a free move would soon leave it in empty space, which is nearly all of the disk. */
class Drag {
  constructor(x, y) {
    this.start = [x, y];
    this.journey = null;
    this.hasMoved = false;
  }

  moveTo(x, y) {
    const [shiftX, shiftY] = [x - this.start[0], y - this.start[1]];
    if (!this.journey) {
      const isResting = this.hasMoved;
      if (Math.hypot(shiftX, shiftY) < (isResting ? DETENT : SLACK)) return;
      if (!this.takeGuide(Math.atan2(-shiftY, shiftX))) return;
      if (isResting) {
        this.start = [x, y];
        return;
      }
    }
    const { journey, guide } = this, { radius, angle } = painter.polarAt(guide.x + shiftX, guide.y + shiftY);
    const hasArrived = radius < ARRIVED || (radius < 0.3 && Math.abs(wrapped(angle - this.angle)) > Math.PI / 2);
    const reachOf = at => (view.isTrueScale ? Math.atanh(Math.min(at, 0.999)) : at);
    const share = hasArrived ? 1 : Math.max(0, 1 - reachOf(radius) / reachOf(guide.radius));
    view.advance(journey, share);
    if (share > 0.6 && view.focus !== guide.node) view.setFocus(guide.node);
    view.arrange(hasArrived ? null : { node: guide.node, radius, angle });
    this.angle = angle;
    if (hasArrived || radius > guide.radius + 0.2) Object.assign(this, { start: [x, y], journey: null });
  }

  /** The node under the pointer, unless it is being pushed away: then one that this move brings in. */
  takeGuide(heading) {
    const isFit = spot => spot && spot.radius > 1.5 * ARRIVED;
    let guide = this.hasMoved ? null : view.spots.get(painter.nodeAt(...this.start, 40));
    if (!isFit(guide) || Math.cos(guide.angle - heading) > 0.6) {
      const merit = spot => Math.log(spot.share) - 8 * Math.cos(spot.angle - heading);
      const spots = [...view.spots.values()].filter(isFit);
      guide = spots.reduce((best, spot) => (merit(spot) > merit(best) ? spot : best), spots[0]);
    }
    this.hasMoved = true;
    if (!guide) return false;
    view.flight = null;
    Object.assign(this, { guide, angle: guide.angle, journey: view.journeyTo(guide.node) });
    return true;
  }
}

function showTip(node, x, y) {
  const tip = document.getElementById("tip");
  tip.hidden = node === null;
  painter.canvas.classList.toggle("over-node", node !== null);
  if (node !== painter.hovered) {
    painter.hovered = node;
    painter.paint();
  }
  if (node === null) return;
  const others = data.isHierarchy ? [...parentsOf(node)] : neighboursOf(node);
  const listed = others.slice(0, 8).map(nameOf).join(", ") + (others.length > 8 ? ", …" : "");
  tip.replaceChildren(
    element("b", "", nameOf(node)),
    element("p", "aside", data.labels[node] && data.keys[node]),
    element("p", "", listed && `${data.isHierarchy ? "Parents" : "Neighbours"}: ${listed}`),
  );
  tip.style.left = `${clamp(x + 14, 0, painter.width - tip.offsetWidth)}px`;
  tip.style.top = `${y + 18 + tip.offsetHeight < painter.height ? y + 18 : y - 10 - tip.offsetHeight}px`;
}

function listenToPointer(canvas) {
  let drag = null;
  const endDrag = () => {
    drag = null;
    canvas.classList.remove("dragging");
  };
  canvas.addEventListener("pointerdown", event => {
    if (event.button !== 0 || !event.isPrimary) return;
    drag = new Drag(event.offsetX, event.offsetY);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, isPrimary }) => {
    if (!isPrimary) return;
    showTip(drag || view.flight ? null : painter.nodeAt(x, y), x, y);
    drag?.moveTo(x, y);
    canvas.classList.toggle("dragging", Boolean(drag?.hasMoved));
  });
  canvas.addEventListener("pointerup", () => {
    const clicked = drag && !drag.hasMoved ? painter.nodeAt(...drag.start) : null;
    endDrag();
    showTip(null);
    if (clicked !== null) view.flyTo(clicked);
  });
  canvas.addEventListener("pointercancel", endDrag);
  canvas.addEventListener("pointerleave", () => showTip(null));
  const zoom = event => {
    event.preventDefault();
    view.zoom = clamp(view.zoom * 1.08 ** -Math.sign(event.deltaY), 0.3, 4);
    view.arrange();
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}

listenToPointer(painter.canvas);
