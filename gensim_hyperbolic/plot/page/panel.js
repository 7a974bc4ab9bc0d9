// The side panel: what is known about the centred node, and the switches.
// A section is an array of elements, which is empty if there is nothing to list.

const MAX_LISTED = 1000;

/** What stands beside a node in a list: its value on a page with values, and otherwise the size of its branch. */
function remarkOn(node) {
  if (hasValues) return valueTexts.get(node) ?? "";
  if (!data.isHierarchy || branchSizeOf(node) === 1) return "";
  return branchSizeOf(node).toLocaleString("en");
}

function biggestBranchFirst(nodes) {
  return [...nodes].sort((a, b) => branchSizeOf(b) - branchSizeOf(a));
}

function nodeSection(title, nodes) {
  if (nodes.length === 0) return [];
  const items = nodes.slice(0, MAX_LISTED).map(node => nodeItem(node, remarkOn(node)));
  if (nodes.length > MAX_LISTED) {
    items.push(element("li", "aside", `and ${nodes.length - MAX_LISTED} more`));
  }
  return [element("h3", "", title), element("ul", "", ...items)];
}

function relatedSection(node) {
  if (node === HOME) return []; // a root is no more related to one branch than to another
  const items = mostRelatedTo(node).map(other => nodeItem(other.node, other.score.toFixed(2)));
  if (items.length === 0) return [];
  const heading = element("h3", "", "Most related");
  heading.title = "From 0 to 1: how much of their way from the origin the two share in the model.";
  return [heading, element("ul", "related", ...items)];
}

/** The legend is for the overview, unless its list of children or roots already shows every colour. */
function legendSection(node) {
  const childrenShowAllColours = data.heads.every(head => treeParents[head] === node);
  if (node !== HOME || childrenShowAllColours) return [];
  return nodeSection("Colours", data.heads);
}

function notableSection(node) {
  if (node !== HOME || !hasValues) return [];
  return nodeSection(data.values.bar ? "Largest values" : "Rarest classes first", notableNodes);
}

function sectionsFor(node) {
  if (node === TOP) {
    if (!data.isHierarchy) return [notableSection(node)];
    return [legendSection(node), nodeSection("Roots", biggestBranchFirst(roots)), notableSection(node)];
  }
  const heading = [
    element("h2", "", nameOf(node)),
    element("p", "aside", hiddenKeyOf(node)),
    element("p", "value", describeValue(node)),
  ];
  if (!data.isHierarchy) {
    return [heading, relatedSection(node), nodeSection("Neighbours", biggestFirst(neighboursOf(node)))];
  }
  return [
    heading,
    nodeSection("Parents", [...parentsOf(node)]),
    relatedSection(node),
    nodeSection("Children", biggestBranchFirst(childrenOf(node))),
    nodeSection("Further up", furtherAncestorsOf(node)),
    legendSection(node),
    notableSection(node),
  ];
}

function showDetails() {
  const details = document.getElementById("details");
  details.replaceChildren(...sectionsFor(view.focus).flat());
  details.scrollTop = 0;
}

function applyScaleSwitch() {
  view.isTrueScale = document.getElementById("true-scale").checked;
  view.arrange();
  const remark = view.isTrueScale ? "" : "The view is stretched to fill the disk.";
  document.getElementById("note").textContent = `${data.note} ${remark}`;
}

function setUpPanel() {
  view.addEventListener("focus", showDetails);
  document.getElementById("true-scale").addEventListener("change", applyScaleSwitch);
  document.getElementById("home").addEventListener("click", () => view.flyTo(HOME));
  showDetails();
  applyScaleSwitch();
}
