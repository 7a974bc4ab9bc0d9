// The side panel: what is known about the centred node, and the switches.

const MOST_LISTED = 1000;

function section(title, nodes) {
  if (!nodes.length) return [];
  const remarkOn = node => (data.isHierarchy && weights[node] > 1 ? weights[node].toLocaleString("en") : "");
  const items = nodes.slice(0, MOST_LISTED).map(node => nodeItem(node, remarkOn(node)));
  if (nodes.length > MOST_LISTED) items.push(element("li", "aside", `and ${nodes.length - MOST_LISTED} more`));
  return [element("h3", "", title), element("ul", "", ...items)];
}

function relatedSection(node) {
  const items = relatedTo(node).map(other => nodeItem(other.node, other.score.toFixed(2)));
  if (!items.length) return [];
  const heading = element("h3", "", "Most related");
  heading.title = "From 0 to 1: how much of their way from the origin the two share in the model.";
  return [heading, element("ul", "related", ...items)];
}

function describe(node) {
  const listsColours = data.heads.every(head => treeParents[head] === node);
  const legend = node === HOME && !listsColours ? section("Colours", data.heads) : [];
  if (node === TOP) return [...legend, ...section("Roots", data.isHierarchy ? biggestFirst(roots) : [])];
  const heading = [element("h2", "", nameOf(node)), element("p", "aside", data.labels[node] && data.keys[node])];
  const related = node === HOME ? [] : relatedSection(node); // a root is no more related to one branch than another
  if (!data.isHierarchy) return [...heading, ...related, ...section("Neighbours", biggestFirst(neighboursOf(node)))];
  return [
    ...heading,
    ...section("Parents", [...parentsOf(node)]),
    ...related,
    ...section("Children", biggestFirst(childrenOf(node))),
    ...section("Further up", lineOf(node).slice(1)),
    ...legend,
  ];
}

function showDetails() {
  const details = document.getElementById("details");
  details.replaceChildren(...describe(view.focus));
  details.scrollTop = 0;
}

function showScale() {
  view.isTrueScale = document.getElementById("true-scale").checked;
  view.arrange();
  const stretched = "The view is stretched to fill the disk.";
  document.getElementById("note").textContent = `${data.note} ${view.isTrueScale ? "" : stretched}`;
}

view.addEventListener("focus", showDetails);
document.getElementById("true-scale").addEventListener("change", showScale);
document.getElementById("home").addEventListener("click", () => view.flyTo(HOME));
showDetails();
showScale();
