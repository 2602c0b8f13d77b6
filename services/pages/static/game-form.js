// The fields of a new game, and the request that they make.

import { field, menu } from "./dialogs.js";
import { html } from "./dom.js";
import { isSlowBot, PLAYED_BY } from "./seating.js";

export const VARIANTS = { base: "Base game", standard: "Artisans", advanced: "Artisans, advanced" };
const MOST_SEATS = 4;
const FEWEST_SEATS = 2;
const NOBODY = "nobody";
const STAND_INS =
  "The Artisans cards, buildings and objectives here have stand-in values that we made up. " +
  "They differ from the printed ones.";

const sideBySide = (...fields) => html("div", { class: "fields" }, fields);

export const nameInput = (name, value = "") =>
  html("input", { name, value, maxlength: 40, autocomplete: "off" });

function seatFields({ name = "", bot = "", player }, seat, operator) {
  const input = nameInput(`name${seat}`, name);
  const label = field(`Player ${seat + 1}`, input);
  if (player) {
    input.disabled = true;
    return label;
  }
  const allowed = Object.entries(PLAYED_BY).filter(([each]) => operator || !isSlowBot(each));
  const nobody = seat >= FEWEST_SEATS ? [[NOBODY, "Nobody"]] : [];
  const choices = Object.fromEntries([...nobody, ...allowed]);
  const who = menu(`bot${seat}`, choices, bot in choices ? bot : "greedy");
  const hint = () => {
    input.placeholder = who.value ? "" : "Their name";
  };
  input.addEventListener("input", () => {
    if (input.value.trim()) who.value = "";
    hint();
  });
  who.addEventListener("change", () => {
    if (who.value === NOBODY) input.value = "";
    hint();
  });
  hint();
  return sideBySide(label, field(`Seat ${seat + 1} is played by`, who));
}

/** Each seat's fields. A seat has a `name`, and a `bot` or a `player` id unless it gets a link. */
export const seatsFields = (seats, operator) =>
  Array.from({ length: MOST_SEATS }, (_, seat) =>
    seatFields(seats[seat] ?? { bot: NOBODY }, seat, operator),
  );

export function rulesFields({ variant = "base", board = "1" }) {
  const variants = menu("variant", VARIANTS, variant);
  const warning = html("p", { class: "warning", role: "status" }, STAND_INS);
  const warn = () => {
    warning.hidden = variants.value === "base";
  };
  variants.addEventListener("change", warn);
  warn();
  const boards = menu("board", { 1: "Board 1", 2: "Board 2" }, board);
  return [sideBySide(field("Variant", variants), field("Board", boards)), warning];
}

export function clockFields({ clock }) {
  const time = (name, placeholder, value) =>
    html("input", { type: "number", name, min: 0, step: "any", placeholder, value });
  return [
    sideBySide(
      field("Minutes each", time("minutes", "No clock", clock && clock.bank / 60_000)),
      field("Seconds added a turn", time("seconds", "0", clock && clock.increment / 1000)),
    ),
    html("small", {}, "No clock runs until everyone has joined."),
  ];
}

export function clockFrom(values) {
  const bank = Math.round(values.get("minutes") * 60_000);
  const increment = Math.round(values.get("seconds") * 1000);
  return bank > 0 || increment > 0 ? { bank, increment } : null;
}

/** What the form holds, in the shape that fills it. `opened` is the plan that it began with. */
export function planOf(values, opened) {
  const seats = Array.from({ length: MOST_SEATS }, (_, seat) =>
    values.has(`bot${seat}`)
      ? { name: values.get(`name${seat}`).trim(), bot: values.get(`bot${seat}`) }
      : opened.seats[seat],
  );
  return {
    ...opened,
    seats: seats.filter((seat) => seat.bot !== NOBODY),
    variant: values.get("variant"),
    board: values.get("board"),
    clock: clockFrom(values),
  };
}

function withNames(seats) {
  const taken = new Set(seats.map(({ name }) => name?.toLowerCase()));
  return seats.map((seat) => {
    if (seat.name) return seat;
    const plain = seat.bot ? PLAYED_BY[seat.bot] : "Guest";
    let name = plain;
    for (let number = 2; taken.has(name.toLowerCase()); number += 1) name = `${plain} ${number}`;
    taken.add(name.toLowerCase());
    return { ...seat, name };
  });
}

/** The body of `POST /v1/games`. */
export function requestOf({ seats, ...options }, wait) {
  const named = withNames(seats);
  return {
    players: named.map(({ name, player }) => (player ? { player } : name)),
    bots: Object.fromEntries(named.filter(({ bot }) => bot).map(({ name, bot }) => [name, bot])),
    wait,
    ...options,
  };
}
