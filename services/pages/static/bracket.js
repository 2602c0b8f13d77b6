// A knockout's rounds side by side.

import { html } from "./dom.js";
import { seatLine } from "./pairings.js";
import { named, namesOf, note } from "./tournament-words.js";

const tableBox = (table) => ({
  names: namesOf(table),
  goesOn: table.goes_on,
  lines: table.players.map((seat) => seatLine(table, seat)),
});

const byeBox = (name) => ({
  names: [name],
  goesOn: name,
  lines: html("span", { class: "seat" }, html("span", {}, named(name), " ", note("bye"))),
});

/** Each round is seeded anew, so its boxes are put beside those that their winners went on to. */
function boxesByRound(rounds) {
  let later = [];
  const columns = rounds.toReversed().map(({ tables, byes }) => {
    const place = (box) => later.indexOf(box.goesOn) + 1 || later.length + 1;
    const boxes = [...byes.map(byeBox), ...tables.map(tableBox)];
    boxes.sort((one, other) => place(one) - place(other));
    later = boxes.flatMap((box) => box.names);
    return boxes;
  });
  return columns.reverse();
}

export function bracketColumns(rounds, matches = () => true) {
  return boxesByRound(rounds).map((boxes, index) => {
    const items = boxes
      .filter((box) => box.names.some(matches))
      .map((box) => html("li", {}, box.lines));
    return html(
      "div",
      {},
      html("h3", {}, rounds[index].name),
      html("ul", {}, boxes.length ? items : html("li", { class: "to-come" }, "Still to come")),
    );
  });
}
