// The search box.

const MOST_MATCHES = 12;
const folded = text => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("_", " ");
let searchable = null; // folded keys and labels, made at the first search

/** Whole names first, then first words, beginnings, and any other part. Among equals, the biggest subtrees. */
function matchesFor(query) {
  searchable ??= [data.keys.map(folded), data.labels.map(folded)];
  const wanted = folded(query), tiers = [[], [], [], [], []];
  const tierOf = text => {
    if (!text.startsWith(wanted)) return text.includes(wanted) ? 4 : Infinity;
    return text === wanted ? 1 : text[wanted.length] === "." ? 2 : 3;
  };
  for (let node = 0; node < count; node++) {
    const isExact = data.keys[node] === query || data.labels[node] === query;
    tiers[isExact ? 0 : Math.min(tierOf(searchable[0][node]), tierOf(searchable[1][node]))]?.push(node);
  }
  return tiers.flatMap(tier => biggestFirst(tier).slice(0, MOST_MATCHES)).slice(0, MOST_MATCHES);
}

function listenToSearch(box, list) {
  let matches = [], chosen = 0;
  const show = () => {
    const items = matches.map(node => nodeItem(node, data.labels[node] && data.keys[node].slice(0, 16)));
    items[chosen]?.classList.add("chosen");
    list.replaceChildren(...(items.length ? items : [element("li", "aside", "No match")]));
    list.hidden = !box.value.trim();
  };
  box.placeholder = `Search ${count.toLocaleString("en")} nodes`;
  box.addEventListener("input", () => {
    [matches, chosen] = [box.value.trim() ? matchesFor(box.value.trim()) : [], 0];
    show();
  });
  box.addEventListener("keydown", event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!matches.length || event.isComposing) return;
    if (event.key === "Enter") view.flyTo(matches[chosen]);
    if (!step) return;
    event.preventDefault();
    chosen = (chosen + step + matches.length) % matches.length;
    show();
  });
  view.addEventListener("focus", () => {
    [matches, box.value] = [[], ""];
    show();
  });
}

listenToSearch(document.getElementById("search"), document.getElementById("matches"));
