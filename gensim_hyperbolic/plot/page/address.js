// Each node's URL. The fragment is its key, percent-encoded. A bare "#" is the overview.
// Keys that are written alike, as 1 and "1" are, are told apart by "@2" and so on. The empty key is "@1".

// encodeURIComponent refuses half of a surrogate pair.
const addressKeys = data.keys.map(key => key.replace(/\p{Surrogate}/gu, "\ufffd"));

function nodesWrittenAs(key) {
  return allNodes.filter(node => addressKeys[node] === key);
}

function fragmentOf(node) {
  if (node === TOP) return "#";
  const key = addressKeys[node];
  const occurrence = nodesWrittenAs(key).indexOf(node) + 1;
  const suffix = occurrence > 1 || key === "" ? `@${occurrence}` : "";
  return `#${encodeURIComponent(key)}${suffix}`;
}

function percentDecoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

/** The node that the URL names, or undefined if there is no such node. */
function addressedNode() {
  if (location.hash === "") {
    const asksForOverview = location.href.endsWith("#");
    return asksForOverview ? HOME : (data.start ?? HOME);
  }
  const { key, occurrence = 1 } = location.hash.match(/^#(?<key>.*?)(?:@(?<occurrence>\d+))?$/s).groups;
  return nodesWrittenAs(percentDecoded(key))[occurrence - 1];
}

/** Keeps the URL, the title and the view in step. */
function setUpAddress() {
  const pageTitle = document.title;
  const notice = document.getElementById("unknown");
  let isFollowingUrl = false;

  function showTitleAndNotice() {
    document.title = view.focus === HOME ? pageTitle : `${nameOf(view.focus)} – ${pageTitle}`;
    notice.hidden = addressedNode() !== undefined;
    notice.textContent = `No node has the key “${percentDecoded(location.hash.slice(1))}”.`;
  }

  view.addEventListener("focus", () => {
    if (!isFollowingUrl && view.focus !== addressedNode()) {
      const pageUrl = location.href.split("#")[0];
      history.pushState(null, "", pageUrl + fragmentOf(view.focus));
    }
    showTitleAndNotice();
  });
  addEventListener("hashchange", () => {
    isFollowingUrl = true;
    view.flyTo(addressedNode() ?? HOME);
    isFollowingUrl = false;
  });
  showTitleAndNotice();
}
