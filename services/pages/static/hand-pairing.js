// Pairing a round by hand: each name that is pressed takes the next free seat.

import { button, decide, reasonField, says, tick } from "./desk-forms.js";
import { field } from "./dialogs.js";
import { html } from "./dom.js";
import { patch } from "./patch.js";
import { nextRound, showLatest, whatPairingStarts } from "./round-rulings.js";
import { byeLine, searchFor, stillIn } from "./tournament-words.js";

const MOST_BYES_NAMED = 5;

export function pairByHand(tournament) {
  const everyone = stillIn(tournament);
  let tables = [[]];
  const search = html("input", { type: "search", autocomplete: "off", input: draw, keydown });
  const waiting = html("div", { class: "choices", role: "group", "aria-label": "Without a table" });
  const seated = html("ol", { class: "seated", "aria-label": "Tables" });
  const byeWords = html("span");
  const byeBox = tick("byes", byeWords);

  function unseated() {
    const taken = new Set(tables.flat());
    return everyone.filter((name) => !taken.has(name));
  }

  function seat(names) {
    for (const name of names) {
      const last = tables.at(-1);
      const gap = tables.find((table) => table.length === 1);
      if (gap || last.length < tournament.table) (gap ?? last).push(name);
      else tables.push([name]);
    }
    search.value = "";
    search.focus();
    draw();
  }

  function unseat(name) {
    tables = tables.map((table) => table.filter((each) => each !== name));
    tables = [...tables.filter((table) => table.length), []];
    search.focus();
    draw();
  }

  function keydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (search.value) seat(unseated().filter(searchFor(search.value)).slice(0, 1));
  }

  function seatTheRest() {
    seat(unseated());
    if (tables.at(-1).length === 1) unseat(tables.at(-1)[0]);
  }

  function draw() {
    const rest = unseated();
    const names = rest.filter(searchFor(search.value));
    patch(
      waiting,
      names.map((name) => button(name, () => seat([name]))),
    );
    const chair = (name) => button(name, () => unseat(name), { "aria-label": `Unseat ${name}` });
    patch(
      seated,
      tables.filter((table) => table.length).map((table) => html("li", {}, table.map(chair))),
    );
    patch(
      byeWords,
      rest.length > MOST_BYES_NAMED ? `Byes for all ${rest.length} others` : byeLine(rest),
    );
    byeBox.hidden = !rest.length;
    Object.assign(byeBox.querySelector("input"), { required: rest.length > 0, checked: false });
  }

  draw();
  decide({
    title: `Pair ${nextRound(tournament)} by hand`,
    content: [
      says("Press names to seat them, in turn order. Press a seated name to free its seat."),
      field("Type a name, then Enter", search),
      waiting,
      html(
        "div",
        { class: "tools" },
        tournament.table > 2 && button("Start a new table", () => tables.push([])),
        button("Seat the rest by rank", seatTheRest),
      ),
      seated,
      byeBox,
      reasonField(),
      says(whatPairingStarts(tournament)),
    ],
    action: "Pair",
    route: "pairings",
    bodyFrom: (values) => ({
      tables: tables.filter((table) => table.length),
      byes: unseated(),
      reason: values.get("reason"),
    }),
    done: showLatest,
  });
}
