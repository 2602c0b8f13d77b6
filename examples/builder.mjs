// A bot that builds the best building it can pay for, and otherwise gathers where most lies.
//
// littletown simulate --bots "exec:node examples/builder.mjs,random"
import { createInterface } from "node:readline";

function terrainAround(rows, cell) {
  const column = "ABCDEFGHI".indexOf(cell[0]);
  const row = Number(cell[1]) - 1;
  const near = rows
    .slice(Math.max(row - 1, 0), row + 2)
    .map((line) => line.slice(Math.max(column - 1, 0), column + 2));
  return near.join("").replaceAll(".", "").length;
}

function worth(view, move) {
  const words = move.split(" ");
  const [verb, what] = words;
  if (words.includes("buy") || verb === "cycle") return -1;
  if (verb === "build") return view.market.find((offer) => offer.tile === what).vp;
  if (verb === "gather") return terrainAround(view.board.rows, what);
  return verb === "use" || verb === "card" ? 1 : 0;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { view, moves } = JSON.parse(line);
  const move = moves.reduce((best, each) => (worth(view, each) > worth(view, best) ? each : best));
  console.log(JSON.stringify({ move }));
}
