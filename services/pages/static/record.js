// What surrounds the table: links, the audit, the review, downloads, forking and resigning.

import { request } from "./api.js";
import { showAudit } from "./audit.js";
import { briefing } from "./briefing.js";
import { byId, html, refill } from "./dom.js";
import { isPlayedOut, openFork } from "./fork.js";
import { awaitNextTable } from "./next-table.js";
import { notify } from "./notice.js";
import { showReview } from "./review.js";
import { downloadReceipts, openResign, receipts } from "./seat.js";
import { openShare } from "./share.js";
import { sitePath } from "./site.js";
import { download } from "./storage.js";
import { knownSeats, readingToken, seatLink } from "./tokens.js";

const venueLine = html("div", { class: "venue" });
let page = null;

/** `running` says that the game goes on, whichever of its positions is on the table. */
export function showRecord(scene, running, changed) {
  page = { scene, running, changed };
  draw();
}

function draw() {
  const { scene, running, changed } = page;
  const { view, released } = scene;
  const guide = briefing(draw);
  const me = view.players.find((player) => player.name === view.viewer);
  const kept = me ? receipts(view).length : 0;
  // A button outlives the draw that made it, so it looks the position up when it is pressed.
  const button = (text, act) => html("button", { click: () => act(page.scene) }, text);
  const fork = (now) => openFork(now.view, now.released || briefing(draw)?.deal_public);
  byId("record").hidden = false;
  refill(
    byId("tools"),
    button("Share", (now) => openShare(now.view)),
    view.round > 0 && button(isPlayedOut(view) ? "Fork this game" : "Fork from here", fork),
    released && button("Download the log", downloadLog),
    kept > 0 && button(`Download my receipts (${kept})`, (now) => downloadReceipts(now.view)),
    me && running && !me.resigned && button("Resign", (now) => openResign(now.view, changed)),
  );
  showLinks(view);
  if (guide?.venue) showVenue(guide.venue);
  if (guide?.venue && me)
    awaitNextTable(guide.venue.tournament.tournament, readingToken(view.game));
  showAudit(scene);
  showReview(scene);
}

const link = (path, ...text) => html("a", { href: sitePath(path) }, text);

function showLinks({ game, viewer, forked }) {
  const seats = knownSeats(game).filter(([name]) => name !== viewer);
  refill(
    byId("links"),
    seats.map(([name, token]) =>
      html("a", { href: seatLink(game, token) }, "Sit as ", html("bdi", {}, name)),
    ),
    forked && link(`/games/${forked.parent}#move=${forked.at}`, `Forked at move ${forked.at}`),
    link("/", "Lobby"),
  );
}

/** Above the result, since a ruling may have replaced it. */
function showVenue({ tournament: { tournament, name }, table }) {
  refill(
    venueLine,
    html(
      "p",
      {},
      link(`/tournaments/${tournament}`, html("bdi", {}, name)),
      `, round ${table.round}, table ${table.table}`,
    ),
    table.corrections.map(({ text }) =>
      html("p", { class: "warning" }, html("b", {}, "The director's ruling: "), text),
    ),
  );
  if (!venueLine.isConnected) byId("ending").before(venueLine);
}

async function downloadLog({ view: { game } }) {
  const token = readingToken(game);
  try {
    download(`${game}.jsonl`, await (await request(`/v1/games/${game}/log`, { token })).blob());
  } catch (error) {
    notify(error.message);
  }
}
