// The search box.

const MAX_MATCHES = 12;

// How well a name matches, best first. A first word ends in a dot, as "dog" does in "dog.n.01".
const Match = { EXACT: 0, WHOLE: 1, FIRST_WORD: 2, START: 3, PART: 4, NONE: 5 };

// These are made at the first search, so that a big page opens sooner.
let normalisedKeys = null;
let normalisedLabels = null;

/** The text in lower case, without accents, and with spaces for underscores. */
function normalised(text) {
  const withoutAccents = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return withoutAccents.toLowerCase().replaceAll("_", " ");
}

function matchOf(name, wanted) {
  if (name === wanted) return Match.WHOLE;
  if (name.startsWith(wanted)) return name[wanted.length] === "." ? Match.FIRST_WORD : Match.START;
  return name.includes(wanted) ? Match.PART : Match.NONE;
}

/** The nodes whose key or label matches best. Among equals, the biggest subtrees come first. */
function findNodes(query) {
  normalisedKeys ??= data.keys.map(normalised);
  normalisedLabels ??= data.labels.map(normalised);
  const wanted = normalised(query);
  const nodesByMatch = Array.from({ length: Match.NONE }, () => []);
  for (let node = 0; node < nodeCount; node++) {
    let match = Math.min(matchOf(normalisedKeys[node], wanted), matchOf(normalisedLabels[node], wanted));
    if (data.keys[node] === query || data.labels[node] === query) match = Match.EXACT;
    if (match !== Match.NONE) nodesByMatch[match].push(node);
  }
  return nodesByMatch.flatMap(nodes => biggestFirst(nodes).slice(0, MAX_MATCHES)).slice(0, MAX_MATCHES);
}

function setUpSearch() {
  const box = document.getElementById("search");
  const list = document.getElementById("matches");
  let matches = [];
  let chosen = 0; // a position in `matches`

  function showMatches() {
    const items = matches.map(node => nodeItem(node, hiddenKeyOf(node).slice(0, 16)));
    if (items.length > 0) {
      items[chosen].classList.add("chosen");
    } else {
      items.push(element("li", "aside", "No match"));
    }
    list.replaceChildren(...items);
    list.hidden = box.value.trim() === "";
  }

  function search() {
    const query = box.value.trim();
    matches = query === "" ? [] : findNodes(query);
    chosen = 0;
    showMatches();
  }

  box.placeholder = `Search ${nodeCount.toLocaleString("en")} nodes`;
  box.addEventListener("input", search);
  box.addEventListener("keydown", event => {
    if (matches.length === 0 || event.isComposing) return;
    if (event.key === "Enter") {
      view.flyTo(matches[chosen]);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const step = event.key === "ArrowDown" ? 1 : -1;
      chosen = (chosen + step + matches.length) % matches.length;
      showMatches();
    }
  });
  view.addEventListener("focus", () => {
    box.value = "";
    search();
  });
}
