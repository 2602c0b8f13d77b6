// The operator's form for a new game.

import { call } from "./api.js";
import { field, menu, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { asOperator, operatorField } from "./operator.js";
import { playedBy, showSeats } from "./seating.js";

export const VARIANTS = { base: "Base game", standard: "Artisans", advanced: "Artisans, advanced" };
const SEATS = [
  ["Red", ""],
  ["Blue", "greedy"],
  ["", ""],
  ["", ""],
];
const STAND_INS =
  "The Artisans cards, buildings and objectives here have stand-in values that we made up. " +
  "They differ from the printed ones.";

const row = (...fields) => html("div", { class: "fields" }, fields);

function seatFields([name, bot], seat) {
  const input = html("input", {
    name: `name${seat}`,
    value: name,
    maxlength: 40,
    placeholder: "Nobody",
  });
  return row(
    field(`Player ${seat + 1}`, input),
    field(`Seat ${seat + 1} is played by`, playedBy(`bot${seat}`, bot)),
  );
}

function newGame(values) {
  const seats = SEATS.map((_, seat) => {
    const bot = values.get(`bot${seat}`);
    return [values.get(`name${seat}`).trim() || (bot && `Bot ${seat + 1}`), bot];
  }).filter(([name]) => name);
  const bank = Math.round(values.get("minutes") * 60_000);
  const increment = Math.round(values.get("seconds") * 1000);
  return {
    players: seats.map(([name]) => name),
    bots: Object.fromEntries(seats.filter(([, bot]) => bot)),
    variant: values.get("variant"),
    board: values.get("board"),
    wait: values.has("wait"),
    ...((bank > 0 || increment > 0) && { clock: { bank, increment } }),
  };
}

export function openNewGame(created) {
  const variant = menu("variant", VARIANTS, "base");
  const warning = html("p", { class: "warning", role: "status", hidden: true }, STAND_INS);
  variant.addEventListener("change", () => {
    warning.hidden = variant.value === "base";
  });
  const time = (name, placeholder) =>
    html("input", { type: "number", name, min: 0, step: "any", placeholder });
  const wait = html("input", { type: "checkbox", name: "wait" });
  const content = [
    SEATS.map(seatFields),
    row(field("Variant", variant), field("Board", menu("board", { 1: "Board 1", 2: "Board 2" }))),
    warning,
    row(
      field("Minutes each", time("minutes", "No clock")),
      field("Seconds added a turn", time("seconds", "0")),
    ),
    html("label", { class: "check" }, wait, "Deal once everyone has joined with a nonce"),
    operatorField(),
  ];
  const form = openDialog("New game", content, "Start", async (values) => {
    const create = (token) => call("/v1/games", { token, body: newGame(values) });
    showSeats(await asOperator(values, create));
    created();
  });
  form.elements.operator.required = true;
}
