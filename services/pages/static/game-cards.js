// Games and tournaments as cards in a list.

import { html, icon } from "./dom.js";
import { VARIANTS } from "./game-form.js";
import { sitePath } from "./site.js";
import { counted, FORMATS, named, note, stage } from "./tournament-words.js";

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const NAMES = new Intl.ListFormat("en-GB");

function progress(game) {
  if (game.status === "waiting") {
    return `Waiting for ${game.absent?.length ? NAMES.format(game.absent) : "players"}`;
  }
  if (game.status === "playing") return `Round ${game.round}${game.paused ? ", paused" : ""}`;
  return game.aborted === null ? "Finished" : "Aborted";
}

function seatLine(game, { name, score, player, bot, resigned }) {
  const page = { href: sitePath(`/players/${player}`), "data-focus": `${game.game} ${player}` };
  const points = [String(score), icon("vp"), html("span", { class: "unseen" }, " points")];
  return html(
    "div",
    { class: "line" },
    html(
      "span",
      { class: "seat" },
      player ? html("a", page, named(name)) : named(name),
      bot && note("bot"),
      resigned && note("resigned"),
      name === game.to_move && note("to move"),
      game.winners.includes(name) && note("winner"),
    ),
    game.round > 0 && html("span", { class: "amount" }, points),
  );
}

function dateLine({ ended, created }) {
  const time = ended || created;
  if (!time) return null;
  const date = html("time", { datetime: new Date(time).toISOString() }, DATES.format(time));
  return html("small", {}, ended ? "Ended " : "Started ", date);
}

/** `urgent` says what the game needs of the reader. `actions` are functions by their labels. */
export function gameCard(game, { urgent, actions = {} } = {}) {
  const kind = [
    VARIANTS[game.variant],
    game.forked && `fork at move ${game.forked.at}`,
    game.tournament && "tournament",
    game.private && "private",
  ];
  const names = html(
    "span",
    { class: "unseen" },
    `: ${NAMES.format(game.players.map(({ name }) => name))}`,
  );
  const link = { href: sitePath(`/games/${game.game}`), class: "cover", "data-focus": game.game };
  const buttons = Object.entries(actions).map(([label, click]) =>
    html("button", { click, "data-focus": `${game.game} ${label}` }, label),
  );
  return html(
    "li",
    { class: urgent ? "panel urgent" : "panel" },
    html("a", link, urgent || progress(game), names),
    game.players.map((seat) => seatLine(game, seat)),
    html("small", {}, kind.filter(Boolean).join(" · ")),
    dateLine(game),
    buttons.length > 0 && html("div", { class: "tools" }, buttons),
  );
}

export function tournamentCard(summary) {
  const { tournament, name, format, entrants } = summary;
  const href = sitePath(`/tournaments/${tournament}`);
  return html(
    "li",
    { class: "panel" },
    html("a", { href, class: "cover title", "data-focus": tournament }, named(name)),
    html("small", {}, `${FORMATS[format]} · ${counted(entrants, "entrant")}`),
    html("small", {}, stage(summary)),
  );
}
