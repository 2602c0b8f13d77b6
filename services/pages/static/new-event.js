// The form for a new tournament.

import { createOnce } from "./creating.js";
import { clockRow, nameField, row, tick } from "./desk-forms.js";
import { field, menu } from "./dialogs.js";
import { html } from "./dom.js";
import { entrantsPicker } from "./entrants-picker.js";
import { clockFrom, rulesFields } from "./game-form.js";
import { sitePath } from "./site.js";
import { operatorToken } from "./tokens.js";
import { FORMATS } from "./tournament-words.js";

const CHECK_IN_MINUTES = 10;
const PLACES = { online: "On this server", cardboard: "On cardboard" };
const TABLES = { 2: "2 players", 3: "3 players", 4: "4 players" };
const MIRRORED =
  "Mirrored tables play one deal from every seat, so whoever plays by link sees their opponents' " +
  "secret objectives. Use them only for bots that remember nothing. They have no check-in.";

function termsFrom(values) {
  const cardboard = values.get("place") === "cardboard";
  const minutes = Number(values.get("check-in"));
  return {
    name: values.get("name"),
    format: values.get("format"),
    table: Number(values.get("table")),
    rounds: Number(values.get("rounds")) || null,
    variant: values.get("variant"),
    board: values.get("board"),
    market: values.get("market"),
    cardboard,
    mirrored: values.has("mirrored"),
    clock: clockFrom(values),
    check_in: Math.round(minutes * 60_000) || null,
  };
}

export function showNewEvent(form) {
  const picker = entrantsPicker();
  const number = (name, more) => html("input", { type: "number", name, ...more });
  const mirrored = html("p", { class: "warning", role: "status", hidden: true }, MIRRORED);
  const checkIn = number("check-in", {
    value: CHECK_IN_MINUTES,
    min: 0,
    step: "any",
    placeholder: "No check-in",
  });
  const online = html(
    "fieldset",
    {},
    html("legend", {}, "Online games"),
    field("Minutes to check in", checkIn),
    html("small", {}, "A game starts once its players are there. Whoever is late forfeits it."),
    clockRow(null),
    tick("mirrored", "Mirrored tables: play each deal from every seat"),
    mirrored,
  );
  const problem = html("p", { class: "bad", role: "alert" });
  const create = html("button", { class: "primary" }, "Create the event");
  form.append(
    nameField("Name of the event"),
    picker.element,
    row(
      field("Format", menu("format", FORMATS)),
      field("Tables of", menu("table", TABLES)),
      field("Rounds", number("rounds", { min: 1, placeholder: "As needed" })),
    ),
    ...rulesFields({}),
    row(
      field("Played", menu("place", PLACES)),
      field("Buildings", menu("market", { random: "Random", starter: "Starter set" })),
    ),
    online,
    problem,
    create,
  );
  form.addEventListener("change", () => {
    const { place, mirrored: mirror } = form.elements;
    online.disabled = place.value === "cardboard";
    online.hidden = online.disabled;
    checkIn.disabled = mirror.checked;
    mirrored.hidden = !mirror.checked;
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    create.disabled = true;
    problem.textContent = "";
    try {
      const body = { ...termsFrom(new FormData(form)), entrants: picker.entrants() };
      const { tournament } = await createOnce("/v1/tournaments", operatorToken(), body);
      location.assign(sitePath(`/desk/${tournament}`));
    } catch (error) {
      problem.textContent = error.message;
    }
    create.disabled = false;
    create.focus();
  });
}
