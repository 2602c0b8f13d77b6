// The director's decisions about one table: its result, a no-show, or a correction.

import { call } from "./api.js";
import { decide, reasonField, row, says, tick } from "./desk-forms.js";
import { field, menu } from "./dialogs.js";
import { html } from "./dom.js";
import { TOURNAMENT } from "./tournament-page.js";
import { counted } from "./tournament-words.js";

export const SCORE = { inputmode: "numeric", pattern: "\\s*-?\\d+\\s*", autocomplete: "off" };
export const present = (table) => table.players.filter(({ absent }) => !absent);

/**
 * A box that must be ticked before a ruling ends the play of anyone in `names()` who has moved.
 * `confirmed` looks again, since they may have moved while the dialog was open.
 */
export function overruling(tournament, names) {
  const words = html("span");
  const label = tick("overrule", words);
  const input = label.querySelector("input");
  const box = html("div", { class: "warning" }, label);
  function update(now = tournament) {
    const movers = now.tables
      .flatMap((table) => table.live?.players ?? [])
      .filter(({ name, moves }) => moves > 0 && names().includes(name));
    const made = movers.map(({ name, moves }) => `${name} has made ${counted(moves, "move")}.`);
    words.textContent = `${made.join(" ")} End their online game for good.`;
    box.hidden = !movers.length;
  }
  async function confirmed() {
    update(await call(TOURNAMENT));
    if (!box.hidden && !input.checked)
      throw new Error("Moves have been made. Tick the box to go on.");
  }
  update();
  function askAgain() {
    input.checked = false;
    update();
  }
  return { box, confirmed, askAgain };
}

function seatFields({ name, score, absent }, index, mayBeAbsent) {
  const points = html("input", { ...SCORE, name: `score${index}`, value: score, required: true });
  const place = html("input", { ...SCORE, name: `place${index}`, placeholder: "By score" });
  place.setAttribute("aria-label", `Place of ${name}`);
  const away = (is) => {
    points.disabled = is;
    place.disabled = is;
  };
  away(absent);
  const absence = {
    checked: absent,
    "aria-label": `${name} did not play`,
    change: ({ target }) => away(target.checked),
  };
  return html(
    "div",
    { class: "fields result" },
    field(`Score of ${name}`, points),
    field("Place", place),
    mayBeAbsent && tick(`absent${index}`, "Did not play", absence),
  );
}

function resultFrom(values, seats) {
  const column = (prefix) =>
    seats
      .map(({ name }, index) => [name, values.get(prefix + index)?.trim()])
      .filter(([, typed]) => typed)
      .map(([name, typed]) => [name, Number(typed)]);
  const places = column("place");
  return {
    scores: Object.fromEntries(column("score")),
    places: places.length ? Object.fromEntries(places) : null,
  };
}

const TIES = "Equal scores share a place, unless you give every player's place.";

/** `scores` are those that were already typed, by name. */
export function enterResult(tournament, table, scores = new Map(), done = undefined) {
  const seats = present(table).map((seat) => ({ ...seat, score: scores.get(seat.name) }));
  const moves = overruling(tournament, () => seats.map(({ name }) => name));
  return decide({
    title: `The result of table ${table.table}`,
    content: [
      says(table.games.length > 0 && "This ends the table's online game. ", TIES),
      seats.map((seat, index) => seatFields(seat, index, false)),
      moves.box,
    ],
    action: "Save the result",
    route: "results",
    bodyFrom: async (values) => {
      await moves.confirmed();
      return resultFrom(values, seats);
    },
    done,
  });
}

export function correct(table) {
  const seats = table.players;
  decide({
    title: `${table.result ? "Correct" : "Settle"} table ${table.table} of round ${table.round}`,
    content: [
      says(`Rounds that are already paired stay as they are. ${TIES}`),
      seats.map((seat, index) => seatFields(seat, index, true)),
      reasonField(),
    ],
    action: "Save the result",
    route: "corrections",
    bodyFrom: (values) => ({
      ...resultFrom(values, seats),
      round: table.round,
      reason: values.get("reason"),
      absent: seats.filter((_, index) => values.has(`absent${index}`)).map(({ name }) => name),
    }),
  });
}

export function noShow(tournament, table) {
  const names = present(table).map(({ name }) => name);
  const missing = table.live?.players.find((seat) => seat.checked_in === false);
  const options = Object.fromEntries(names.map((name, index) => [`seat${index}`, name]));
  const who = menu("who", { "": "Choose…", ...options }, `seat${names.indexOf(missing?.name)}`);
  const moves = overruling(tournament, () => [options[who.value]]);
  who.required = true;
  who.addEventListener("change", moves.askAgain);
  decide({
    title: `A no-show at table ${table.table}`,
    content: [
      row(field("Who has not come", who)),
      says(
        "They get nothing from this table, and stay in the tournament.",
        table.games.length > 0 && " They can't return to its game.",
      ),
      moves.box,
    ],
    action: "Record the no-show",
    route: "no-shows",
    bodyFrom: async () => {
      await moves.confirmed();
      return { name: options[who.value] };
    },
  });
}
