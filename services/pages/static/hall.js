// The projector's page. Nobody scrolls it, so it turns through screens that each fit whole.

import { bracketColumns } from "./bracket.js";
import { byId, html, say } from "./dom.js";
import { pairingsTable, tableRow } from "./pairings.js";
import { patch } from "./patch.js";
import { pageId } from "./site.js";
import { nameWithNotes, ranked, standingRow, standingsTable } from "./standings.js";
import { thisTab } from "./storage.js";
import { keepShowing } from "./tournament-page.js";
import { championLine, named, note, openTables, stage } from "./tournament-words.js";

const SCREEN_MS = 12_000;
const MOST_BRACKET_ROUNDS = 3;
const TWO_COLUMNS = matchMedia("(min-aspect-ratio: 3/2)");

// Kept for the tab, so that a reload comes back to the same screen.
const place = thisTab.get(`hall:${pageId()}`) ?? { stage: "", screen: 0, held: false, shown: "" };
let tournament = null;
let screens = [];
let timer = 0;

/** Splits rows into as few screens as their real heights allow. */
function fitted(title, rows, tableOf, columns = 1) {
  const side = (parts) =>
    html(
      "div",
      { class: `columns-${columns}` },
      parts.map((p) => tableOf(p)),
    );
  const trial = side([rows]);
  byId("screen").replaceChildren(trial);
  const height = (node) => node.getBoundingClientRect().height;
  const room = height(byId("screen")) - height(trial.querySelector("thead"));
  const heights = rows.map(height);
  const parts = [];
  let used = Number.POSITIVE_INFINITY;
  rows.forEach((row, index) => {
    if (used + heights[index] > room) {
      parts.push([]);
      used = 0;
    }
    parts.at(-1).push(row);
    used += heights[index];
  });
  const count = Math.ceil(parts.length / columns);
  return Array.from({ length: count }, (_, index) => ({
    title: count > 1 ? `${title}, ${index + 1} of ${count}` : title,
    content: side(parts.slice(index * columns, (index + 1) * columns)),
  }));
}

function byeRow(name) {
  const seat = html("span", { class: "seat" }, html("span", {}, named(name), " ", note("bye")));
  return html("tr", {}, html("td"), html("td", {}, seat));
}

function tableScreens() {
  const { tables, byes } = tournament;
  const rows = [...tables.map((table) => tableRow(table)), ...byes.map(byeRow)];
  const title = openTables(tournament).length ? "Tables" : "Results";
  return fitted(title, rows, pairingsTable);
}

function standingScreens() {
  const rows = ranked(tournament).map((row) => standingRow(row, nameWithNotes(row)));
  const title = tournament.round ? "Standings" : "Entrants";
  return fitted(title, rows, standingsTable, TWO_COLUMNS.matches && rows.length > 12 ? 2 : 1);
}

/** As many of a knockout's last rounds as fit on one screen, once one of them is paired. */
function bracketScreens() {
  const rounds = tournament.bracket.slice(-MOST_BRACKET_ROUNDS);
  for (; rounds[0]?.tables.length; rounds.shift()) {
    const content = html("div", { class: "bracket" }, bracketColumns(rounds));
    byId("screen").replaceChildren(content);
    if (content.scrollHeight <= content.clientHeight) return [{ title: "Bracket", content }];
  }
  return [];
}

function allScreens() {
  if (!tournament.round || place.shown === "standings") return standingScreens();
  if (place.shown === "tables") return tableScreens();
  const playing = tournament.status === "playing";
  if (tournament.bracket.length) {
    const bracket = bracketScreens();
    return [...(playing || !bracket.length ? tableScreens() : []), ...bracket];
  }
  return [...(playing ? tableScreens() : []), ...(tournament.rounds_over ? standingScreens() : [])];
}

function turnTo(screen) {
  place.screen = (screen + screens.length) % screens.length;
  thisTab.set(`hall:${pageId()}`, place);
  say(byId("title"), screens[place.screen].title);
  say(byId("hold"), place.held ? "Go on" : "Hold");
  byId("screen").replaceChildren(screens[place.screen].content);
}

function turnBy(step) {
  if (screens.length) turnTo(place.screen + step);
  clearInterval(timer);
  timer = setInterval(() => !place.held && turnBy(1), SCREEN_MS);
}

function layOut() {
  if (!tournament) return;
  const open = openTables(tournament).length;
  document.title = `${tournament.name} · Little Town`;
  say(byId("name"), tournament.name);
  patch(byId("stage"), championLine(tournament) ?? stage(tournament));
  say(byId("aside"), open ? `Tables still playing: ${open} of ${tournament.tables.length}` : "");
  screens = allScreens();
  const now = `${tournament.round} ${tournament.status}`;
  if (place.stage === now) turnTo(place.screen);
  else {
    Object.assign(place, { stage: now, screen: 0 });
    turnBy(0);
  }
}

byId("shown").value = place.shown;
byId("shown").addEventListener("change", () => {
  Object.assign(place, { shown: byId("shown").value, screen: 0 });
  layOut();
});
byId("back").addEventListener("click", () => turnBy(-1));
byId("on").addEventListener("click", () => turnBy(1));
byId("hold").addEventListener("click", () => {
  place.held = !place.held;
  turnBy(0);
});
byId("full").hidden = !document.fullscreenEnabled;
byId("full").addEventListener("click", () => document.documentElement.requestFullscreen());
addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[key];
  if (step && target !== byId("shown")) turnBy(step);
});
addEventListener("resize", layOut);
turnBy(0);
keepShowing(
  (ask) => ask(),
  (fresh) => {
    if (JSON.stringify(fresh) === JSON.stringify(tournament)) return;
    tournament = fresh;
    layOut();
  },
);
