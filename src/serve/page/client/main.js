import { overview as fetchOverview, setToken } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, say } from "./dom.js";
import { startKeys } from "./keys.js";
import { drawLists } from "./lists.js";
import { Live } from "./live.js";
import { startMarking } from "./marker.js";
import { currentRoute, go, hrefOf } from "./route.js";
import { findToken, showSignIn, startSession } from "./session.js";

/** @type {Conversation | undefined} */
let conversation;

const words = byId("words", HTMLInputElement);
const live = new Live(
  refresh,
  (trouble) => {
    say(byId("connection"), trouble && `${trouble}. What you see may be out of date. Trying again…`);
    document.body.classList.toggle("stale", trouble !== undefined);
    if (trouble) document.title = "Disconnected · Belay";
  },
  () => showSignIn("This sign-in is not valid. A link lasts until its server stops, and a token until it is revoked."),
);

function show() {
  if (!conversation) return;
  const route = currentRoute();
  document.body.classList.toggle("open", route !== undefined);
  words.value = route?.search ?? "";
  conversation.open(route);
  drawLists(conversation.overview, route?.name);
  live.hurry();
}

/** @param {import("../shapes.ts").Overview} overview */
function start(overview) {
  conversation = new Conversation(overview, () => live.hurry());
  byId("app").hidden = false;
  // Where there is room for a conversation beside the lists, start in the liveliest.
  const [liveliest] = overview.rooms.toSorted((a, b) => (b.lastPostAt ?? "").localeCompare(a.lastPostAt ?? ""));
  if (!currentRoute() && liveliest && byId("pane").checkVisibility()) {
    history.replaceState(null, "", hrefOf({ name: liveliest.name }));
  }
  addEventListener("hashchange", () => {
    show();
    // The keys go on working, and the arrows scroll, wherever the focus was.
    if (currentRoute()) byId("scroller").focus({ preventScroll: true });
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    document.body.classList.toggle("open", currentRoute() !== undefined);
    if (words.value.trim()) go({ search: words.value.trim() });
  });
  startKeys();
  startMarking(() => live.poke());
  show();
}

async function refresh() {
  // The conversation goes first, since a reader may be waiting on it.
  if (await conversation?.sync()) live.hurry();
  const overview = await fetchOverview();
  if (!conversation) return start(overview);
  conversation.overview = overview;
  conversation.draw();
  drawLists(overview, currentRoute()?.name);
}

startSession();
const token = findToken();
if (token === undefined) showSignIn();
else {
  setToken(token);
  live.run();
}
