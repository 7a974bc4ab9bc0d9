// The user's values, if the colours show those: each node's own, and the legend or the colour bar.

const hasValues = data.values !== null;
const valueTexts = new Map(hasValues ? data.values.texts : []);
const notableNodes = hasValues ? data.values.notable : []; // these are shown from any focus

/** A line such as "mass: 12.5", or "" if the page has no values. */
function describeValue(node) {
  if (!hasValues) return "";
  if (!valueTexts.has(node)) return "No value";
  return `${data.values.title || "Value"}: ${valueTexts.get(node)}`;
}

function legendElement(entries) {
  const items = entries.map(({ name, colour, count }) =>
    element("li", "", swatch(colour), element("bdi", "name", name), element("span", "aside", count.toLocaleString("en"))),
  );
  return element("ul", "legend", ...items);
}

/** The bar stands upright, so that long numbers have room. */
function colourBarElement({ colours, ticks }) {
  const bar = element("div", "bar");
  const bands = colours.map((colour, bin) => `${colour} 0 ${(100 * (bin + 1)) / colours.length}%`);
  bar.style.background = `linear-gradient(to top, ${bands.join(", ")})`;
  bar.style.height = `${Math.max(30, 20 * ticks.length, 2.5 * colours.length)}px`;
  for (const [position, text] of ticks) {
    const tick = element("span", "tick", text);
    tick.style.bottom = `${100 * position}%`;
    bar.append(tick);
  }
  return bar;
}

function setUpColourKey() {
  if (!hasValues) return;
  const { heading, legend, bar } = data.values;
  const key = document.getElementById("key");
  key.append(element("b", "", heading), bar ? colourBarElement(bar) : legendElement(legend));
  key.hidden = false;
}
