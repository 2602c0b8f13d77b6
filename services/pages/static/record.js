// What surrounds the table: links, the audit's result, downloads, forking and resigning.

import { call, request } from "./api.js";
import { byId, html, refill, say } from "./dom.js";
import { openFork } from "./fork.js";
import { notify } from "./notice.js";
import { downloadReceipts, openResign, receipts } from "./seat.js";
import { sitePath } from "./site.js";
import { download } from "./storage.js";
import { knownSeats, seatLink } from "./tokens.js";

let scene = null;
let audited = false;

/** `running` says that the game goes on, whichever of its positions is on the table. */
export function showRecord(newScene, running, changed) {
  scene = newScene;
  const { view, released } = scene;
  const me = view.players.find((player) => player.name === view.viewer);
  const kept = me ? receipts(view).length : 0;
  const button = (text, click) => html("button", { click }, text);
  byId("record").hidden = false;
  refill(
    byId("tools"),
    view.round > 0 && button("Fork from here", () => openFork(scene)),
    released && button("Download the log", downloadLog),
    kept > 0 && button(`Download my receipts (${kept})`, () => downloadReceipts(view)),
    me && running && !me.resigned && button("Resign", () => openResign(view, changed)),
  );
  showLinks(view);
  if (released) showAudit(view.game);
  else
    say(
      byId("audit"),
      "The log and its audit are published once no game with this deal is running.",
    );
}

function showLinks({ game, viewer, forked, tournament }) {
  const seats = knownSeats(game).filter(([name]) => name !== viewer);
  const link = (path, ...text) => html("a", { href: sitePath(path) }, text);
  refill(
    byId("links"),
    seats.map(([name, token]) => link(seatLink(game, token), "Sit as ", html("bdi", {}, name))),
    forked && link(`/games/${forked.parent}#move=${forked.at}`, `Forked at move ${forked.at}`),
    tournament && link(`/tournaments/${tournament}`, "Tournament"),
    link("/", "Lobby"),
  );
}

async function downloadLog() {
  const { game } = scene.view;
  try {
    download(`${game}.jsonl`, await (await request(`/v1/games/${game}/log`)).blob());
  } catch (error) {
    notify(error.message);
  }
}

async function showAudit(game) {
  if (audited) return;
  audited = true;
  try {
    refill(byId("audit"), verdict(await call(`/v1/games/${game}/audit`)));
  } catch (error) {
    audited = false;
    say(byId("audit"), `The audit is not to be had now. ${error.message}`);
  }
}

function verdict(report) {
  if (!report.ok)
    return html("b", { class: "bad" }, `✗ The audit failed: ${report.failure.message}`);
  const list = (title, notes) =>
    notes.length > 0 && [
      html("b", {}, title),
      html(
        "ul",
        {},
        notes.map(({ text }) => html("li", {}, text)),
      ),
    ];
  return html(
    "details",
    {},
    html(
      "summary",
      {},
      html("b", { class: "achieved" }, "✓ The audit passed"),
      `: ${report.moves} moves checked`,
    ),
    list("Proved", report.proved),
    list("Not proved", report.not_proved),
    html(
      "p",
      {},
      "The server ran this audit. To run your own, give the log to ",
      html("code", {}, "littletown verify"),
      ".",
    ),
  );
}
