// Makes the elements of the side panel and the tooltip.

/** An element whose strings are added as text, never as markup. */
function element(tag, className, ...contents) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...contents);
  return made;
}

function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = colour;
  return made;
}

/** A list item that centres the view on its node. */
function nodeItem(node, remark) {
  const name = element("bdi", "name", nameOf(node));
  const button = element("button", "", swatch(colourOf(node)), name, element("span", "aside", remark));
  button.addEventListener("click", () => view.flyTo(node));
  return element("li", "", button);
}
