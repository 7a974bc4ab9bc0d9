// Each node's URL. The fragment is its key, percent-encoded; a bare "#" is the overview.

const wellFormed = text => text.replace(/\p{Surrogate}/gu, "\ufffd"); // encodeURIComponent refuses half a character
const addressKeys = data.keys.map(wellFormed);
const nodesWrittenAs = key => [...addressKeys.keys()].filter(node => addressKeys[node] === key);

/** Keys that are written alike, as 1 and "1" are, are told apart by "@2" and so on. The empty key is "@1". */
function fragmentOf(node) {
  if (node === TOP) return "#";
  const key = addressKeys[node], turn = nodesWrittenAs(key).indexOf(node) + 1;
  return `#${encodeURIComponent(key)}${turn > 1 || !key ? `@${turn}` : ""}`;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

/** The node that the URL names, or undefined if there is no such node. */
function addressedNode() {
  if (!location.hash) return location.href.endsWith("#") ? HOME : (data.start ?? HOME);
  const [, key, turn = 1] = location.hash.match(/^#(.*?)(?:@(\d+))?$/s);
  return nodesWrittenAs(decoded(key))[turn - 1];
}

function followAddress(view) {
  const title = document.title, notice = document.getElementById("unknown");
  const show = () => {
    document.title = view.focus === HOME ? title : `${nameOf(view.focus)} – ${title}`;
    notice.hidden = addressedNode() !== undefined;
    notice.textContent = `No node has the key “${decoded(location.hash.slice(1))}”.`;
  };
  let isFollowing = false;
  view.addEventListener("focus", () => {
    const isNew = !isFollowing && view.focus !== addressedNode();
    if (isNew) history.pushState(null, "", location.href.split("#")[0] + fragmentOf(view.focus));
    show();
  });
  addEventListener("hashchange", () => {
    isFollowing = true;
    view.flyTo(addressedNode() ?? HOME);
    isFollowing = false;
  });
  show();
}
