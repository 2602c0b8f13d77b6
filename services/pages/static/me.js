// A player's own page. Their link signs this browser in.

import { playerOf, signedIn } from "./account.js";
import { call, pause } from "./api.js";
import { startLists } from "./card-lists.js";
import { linkRow } from "./clipboard.js";
import { field, openDialog } from "./dialogs.js";
import { byId, html, say } from "./dom.js";
import { nameInput } from "./game-form.js";
import { startNews } from "./news.js";
import { deadEnd, disconnected, notify } from "./notice.js";
import { sitePath } from "./site.js";
import { thisTab } from "./storage.js";
import { fromLink, keepPlayerToken, playerLink, playerToken } from "./tokens.js";
import { forgetPlayer, yourGames } from "./your-games.js";

const BAD_LINK = "This link doesn't work. It may be cut short, or the operator has replaced it.";
const NO_LINK = "Open your player's link to sign in. If you have lost it, ask the operator.";
const RETRY_MS = 2000;

let yours = null;

/** Signing out may drop the only copy of a link, so the link is shown first. */
function confirmLeaving(me, title, action, next) {
  const warning = [
    "You can come back as ",
    html("bdi", {}, me.name),
    " only with this link, so copy it first. Invitations that you have not sent are forgotten.",
  ];
  const content = [html("p", {}, warning), linkRow("Your link", playerLink(me.token))];
  openDialog(title, content, action, () => {
    forgetPlayer(me);
    keepPlayerToken(next);
    location.replace(sitePath(next ? "/me" : "/"));
  });
}

function openRename() {
  const { player, name, token } = yours.me;
  const input = nameInput("name", name);
  input.required = true;
  const content = [
    field("Your name", input),
    html("small", {}, "Earlier games keep the old name."),
  ];
  openDialog("Rename", content, "Save", async () => {
    await call(`/v1/players/${player}/name`, { token, body: { name: input.value } });
    refresh();
  });
}

async function loadYours(count) {
  yours = await yourGames(count, refresh);
  return yours;
}

function show() {
  const { me, cards, feeds, turns } = yours;
  if (!me) {
    location.reload();
    return;
  }
  say(byId("name"), me.name);
  document.title = `${turns ? "Your turn · " : ""}${me.name} · Little Town`;
  byId("public").href = sitePath(`/players/${me.player}`);
  if (byId("link").querySelector("input")?.value !== playerLink(me.token)) {
    byId("link").replaceChildren(linkRow("Your link", playerLink(me.token)));
  }
  byId("profile").hidden = false;
  byId("nothing").hidden = cards.length > 0;
  followFeeds(feeds);
}

/** The players of the link and of this browser. The tab keeps the link until the server answers. */
async function identify() {
  const token = fromLink("token") ?? thisTab.get("arriving");
  thisTab.set("arriving", token);
  for (;;) {
    try {
      const [arriving, present] = await Promise.all([playerOf(token), signedIn()]);
      thisTab.set("arriving", null);
      return { arriving, present, broken: token !== null && !arriving };
    } catch (error) {
      disconnected(error);
      await pause(RETRY_MS);
    }
  }
}

const refresh = startLists({ yours: loadYours }, show);
const followFeeds = startNews(refresh);
byId("rename").addEventListener("click", openRename);
byId("sign-out").addEventListener("click", () =>
  confirmLeaving(yours.me, "Sign out?", "Sign out", null),
);
window.addEventListener("hashchange", () => location.reload());

const { arriving, present, broken } = await identify();
if (arriving && present && arriving.player !== present.player) {
  confirmLeaving(present, `Switch to ${arriving.name}?`, "Switch", arriving.token);
} else if (arriving) {
  keepPlayerToken(arriving.token);
}
if (arriving || present) {
  await refresh();
  if (broken) notify(BAD_LINK);
} else {
  deadEnd("You are not signed in", broken || playerToken() ? BAD_LINK : NO_LINK);
}
