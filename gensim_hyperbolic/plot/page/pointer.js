// Dragging, clicking, hovering and scrolling on the canvas.

const CLICK_PIXELS = 5; // how far a click may move
const REST_PIXELS = 40; // how far the pointer moves between one guide and the next
const GRAB_PIXELS = 40; // how far from a node a drag may start, and still take it
const CENTRED_RADIUS = 0.05; // a guide inside this has reached the middle
const ZOOM_STEP = 1.08;
const MAX_NAMES_IN_TOOLTIP = 8;

/**
 * A drag pulls one node, its guide, toward the middle or around it. So the eye only ever travels toward a node.
 * A free move would soon leave it in empty space, which is nearly all of the disk.
 */
class Drag {
  constructor(x, y) {
    this.start = { x, y }; // where the pointer was when it took the guide, or let the last one go
    this.hasMoved = false;
    this.guide = null; // the guide's spot when it was taken
    this.journey = null; // toward the guide
    this.lastAngle = 0; // of the guide
  }

  moveTo(x, y) {
    const shiftX = x - this.start.x;
    const shiftY = y - this.start.y;
    if (this.guide === null) {
      const isFirstGuide = !this.hasMoved;
      if (Math.hypot(shiftX, shiftY) < (isFirstGuide ? CLICK_PIXELS : REST_PIXELS)) return;
      this.takeGuide(Math.atan2(-shiftY, shiftX));
      this.hasMoved = true;
      if (this.guide === null) return;
      if (!isFirstGuide) {
        this.start = { x, y }; // so that the new guide does not jump by the length of the rest
        return;
      }
    }
    const target = painter.polarAt(this.guide.x + shiftX, this.guide.y + shiftY);
    const hasArrived = this.pullGuideTo(target);
    const isPushedAway = target.radius > this.guide.radius + 0.2;
    if (hasArrived || isPushedAway) {
      this.guide = null;
      this.start = { x, y };
    }
  }

  /** Takes the node under the pointer, unless the move pushes it outward: then one that the move brings in. */
  takeGuide(heading) {
    const isOffCentre = spot => spot.radius > 1.5 * CENTRED_RADIUS;
    const outwardness = spot => Math.cos(spot.angle - heading);

    let guide = null;
    if (!this.hasMoved) {
      guide = view.spots.get(painter.nodeAt(this.start.x, this.start.y, GRAB_PIXELS));
    }
    if (!guide || !isOffCentre(guide) || outwardness(guide) > 0.6) {
      const candidates = [...view.spots.values()].filter(isOffCentre);
      if (candidates.length === 0) return;
      const score = spot => Math.log(spot.share) - 8 * outwardness(spot);
      guide = candidates.reduce((best, spot) => (score(spot) > score(best) ? spot : best));
    }
    view.flight = null;
    this.guide = guide;
    this.lastAngle = guide.angle;
    this.journey = view.journeyTo(guide.node);
  }

  /** Moves the eye so that the guide lies at a radius and an angle. Returns whether it has reached the middle. */
  pullGuideTo({ radius, angle }) {
    const node = this.guide.node;
    const hasJumpedOverMiddle = radius < 0.3 && Math.abs(wrapAngle(angle - this.lastAngle)) > Math.PI / 2;
    const hasArrived = radius < CENTRED_RADIUS || hasJumpedOverMiddle;
    this.lastAngle = angle;

    const wayLeft = at => (view.isTrueScale ? Math.atanh(Math.min(at, 0.999)) : at);
    const progress = hasArrived ? 1 : Math.max(0, 1 - wayLeft(radius) / wayLeft(this.guide.radius));
    view.advance(this.journey, progress);
    if (progress > 0.6 && view.focus !== node) view.setFocus(node);
    view.arrange(hasArrived ? null : { node, radius, angle });
    return hasArrived;
  }
}

/** Marks the node under the pointer, or none if it is null. */
function setHovered(node) {
  document.getElementById("tip").hidden = node === null;
  painter.canvas.classList.toggle("over-node", node !== null);
  if (node !== painter.hovered) {
    painter.hovered = node;
    painter.paint();
  }
}

function fillTooltip(node, x, y) {
  const tooltip = document.getElementById("tip");
  tooltip.replaceChildren(
    element("b", "", nameOf(node)),
    element("p", "aside", hiddenKeyOf(node)),
    element("p", "value", describeValue(node)),
    element("p", "", describeLinks(node)),
  );
  tooltip.style.left = `${clamp(x + 14, 0, painter.width - tooltip.offsetWidth)}px`;
  const fitsBelow = y + 18 + tooltip.offsetHeight < painter.height;
  const top = fitsBelow ? y + 18 : y - 10 - tooltip.offsetHeight;
  tooltip.style.top = `${top}px`;
}

function describeLinks(node) {
  const linked = parentsOrNeighboursOf(node);
  const names = linked.slice(0, MAX_NAMES_IN_TOOLTIP).map(nameOf);
  if (linked.length > MAX_NAMES_IN_TOOLTIP) names.push("…");
  const list = names.join(", ");
  if (list === "") return "";
  return data.isHierarchy ? `Parents: ${list}` : `Neighbours: ${list}`;
}

function setUpPointer() {
  const canvas = painter.canvas;
  let drag = null;

  function endDrag() {
    drag = null;
    canvas.classList.remove("dragging");
  }

  function zoom(event) {
    event.preventDefault();
    view.zoom = clamp(view.zoom * ZOOM_STEP ** -Math.sign(event.deltaY), 0.3, 4);
    view.arrange();
  }

  canvas.addEventListener("pointerdown", event => {
    if (event.button !== 0 || !event.isPrimary) return;
    drag = new Drag(event.offsetX, event.offsetY);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", event => {
    if (!event.isPrimary) return;
    const { offsetX: x, offsetY: y } = event;
    const hovered = drag || view.flight ? null : painter.nodeAt(x, y);
    setHovered(hovered);
    if (hovered !== null) fillTooltip(hovered, x, y);
    if (drag) {
      drag.moveTo(x, y);
      canvas.classList.toggle("dragging", drag.hasMoved);
    }
  });
  canvas.addEventListener("pointerup", () => {
    const isClick = drag !== null && !drag.hasMoved;
    const clicked = isClick ? painter.nodeAt(drag.start.x, drag.start.y) : null;
    endDrag();
    setHovered(null);
    if (clicked !== null) view.flyTo(clicked);
  });
  canvas.addEventListener("pointercancel", endDrag);
  canvas.addEventListener("pointerleave", () => setHovered(null));
  canvas.addEventListener("wheel", zoom, { passive: false });
}
