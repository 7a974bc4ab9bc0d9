// Chooses which spots get a label, and where. A box is {left, top, right, bottom}, in pixels.

const MAX_LABELS = hasValues ? 60 : 110; // a label hides the values below it
const MAX_LABELS_TRIED = 900;
const MAX_LABEL_LENGTH = 34; // characters
const ESSENTIAL_COUNT = 30; // so many of the biggest subtrees are labelled even where it is crowded
const LEADER_GAPS = [0, 16, -16, 34, -34, 56, -56, 84, 120, 165]; // pixels outward, tried for an essential label
const SIDES = [
  { right: 1, down: 0 },
  { right: -1, down: 0 },
  { right: 0, down: 1 },
  { right: 0, down: -1 },
];

/**
 * Returns the labels that find room on a canvas of this size. `pen` measures their text.
 * A label is a box with its node, text, font and height, and the gap that a leader line must bridge.
 */
function placeLabels(spots, pen, canvasWidth, canvasHeight) {
  const priorities = view.interest.labelPriorities;
  const ranked = [...spots].sort((a, b) => priorities[b.node] - priorities[a.node]);
  const essential = new Set();
  if (data.isHierarchy) {
    for (const spot of [...ranked.slice(0, ESSENTIAL_COUNT), ...ranked.filter(headsAColour)]) {
      essential.add(spot);
    }
  }

  const labels = [];
  const keptClear = [...essential]; // spots that no label may cover
  const isOnCanvas = box => box.left >= 0 && box.top >= 0 && box.right <= canvasWidth && box.bottom <= canvasHeight;
  const isFree = box => !labels.some(label => overlap(box, label)) && !keptClear.some(spot => covers(box, spot));

  for (const spot of new Set([...essential, ...ranked.slice(0, MAX_LABELS_TRIED)])) {
    if (labels.length === MAX_LABELS) break;
    if (labels.some(label => covers(label, spot))) continue;

    const text = shortNameOf(spot.node);
    const { font, height } = labelFont(spot);
    pen.font = font;
    const width = pen.measureText(text).width;
    const gaps = essential.has(spot) ? LEADER_GAPS : [0];
    const candidates = gaps.flatMap(gap => boxesBeside(spot, width, height, gap));
    const box = candidates.filter(isOnCanvas).find(isFree);
    if (!box) continue;

    labels.push({ ...box, node: spot.node, text, font, height });
    keptClear.push(spot);
  }
  return labels;
}

/** The heads of the colours stand out only in the overview. */
function headsAColour(spot) {
  return view.focus === HOME && data.heads.includes(spot.node);
}

function shortNameOf(node) {
  const characters = [...nameOf(node)]; // unlike a string's slice, this cuts no surrogate pair
  if (characters.length <= MAX_LABEL_LENGTH) return nameOf(node);
  return `${characters.slice(0, MAX_LABEL_LENGTH).join("")}…`;
}

function labelFont(spot) {
  const isFocus = spot.node === view.focus;
  const isImportant = view.interest.labelPriorities[spot.node] > 0.03;
  let height = 12;
  if (isImportant) height = 14;
  if (isFocus) height = 17;
  const weight = isFocus || isImportant || headsAColour(spot) ? 600 : 400;
  return { font: `${weight} ${height}px system-ui, sans-serif`, height };
}

/** The four boxes around a point that lies `gap` pixels outward of a spot, with the outermost first. */
function boxesBeside(spot, width, height, gap) {
  const cos = Math.cos(spot.angle);
  const sin = Math.sin(spot.angle);
  const outwardness = side => 2 * side.right * cos - side.down * sin; // text is wide, so left and right count double
  const sides = [...SIDES].sort((a, b) => outwardness(b) - outwardness(a));
  return sides.map(side => {
    const left = spot.x + gap * cos - width / 2 + side.right * (width / 2 + spot.size + 4);
    const top = spot.y - gap * sin - height / 2 + side.down * (height / 2 + spot.size + 3);
    return { left, top, right: left + width, bottom: top + height, gap };
  });
}

/** Whether two boxes overlap, or lie too close to read apart. */
function overlap(a, b) {
  return a.left < b.right + 6 && b.left < a.right + 6 && a.top < b.bottom + 3 && b.top < a.bottom + 3;
}

/** Whether a box, with a small margin, lies over a spot. */
function covers(box, spot) {
  return box.left - 2 < spot.x && spot.x < box.right + 2 && box.top - 2 < spot.y && spot.y < box.bottom + 2;
}
