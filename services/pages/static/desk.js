// The desk's first page: this server's tournaments, and the form for a new one.

import { call } from "./api.js";
import { signIn } from "./desk-access.js";
import { byId, html } from "./dom.js";
import { showNewEvent } from "./new-event.js";
import { notify } from "./notice.js";
import { sitePath } from "./site.js";
import { named, stage, terms } from "./tournament-words.js";

const PAGE = 24;

let next = null;

const eventItem = (event) =>
  html(
    "li",
    { class: "panel" },
    html("a", { href: sitePath(`/desk/${event.tournament}`) }, named(event.name)),
    html("small", {}, `${stage(event)} · ${terms(event)}`),
  );

async function showMore() {
  byId("more").hidden = true;
  try {
    const after = next ? `&after=${encodeURIComponent(next)}` : "";
    const page = await call(`/v1/tournaments?limit=${PAGE}${after}`);
    const items = page.tournaments.map(eventItem);
    byId("events").append(...(items.length ? items : [html("li", {}, "There are none yet.")]));
    next = page.next;
    byId("more").hidden = !next;
  } catch (error) {
    notify(error.message);
    byId("more").hidden = false;
  }
}

document.title = "Desk · Little Town";
await signIn();
showNewEvent(byId("new"));
byId("desk").hidden = false;
byId("more").addEventListener("click", showMore);
await showMore();
