// A hint in a game against bots: the server names a move, and the page marks the clicks to it.

import { call } from "./api.js";
import { titled } from "./dom.js";
import { goodsInWords } from "./goods.js";

function inWords(choice, view) {
  const { worker, cell, tile, card, food, buy, outcome } = choice;
  const sent = worker ? ` with worker ${worker}` : "";
  const standing = view.board.buildings.find((building) => building.cell === cell);
  const named = (id) => titled(id).toLowerCase();
  const gain = goodsInWords(outcome.gains);
  switch (choice.action) {
    case "gather":
      return `gather on ${cell}${sent}${gain === "nothing" ? "" : `, for ${gain}`}`;
    case "build":
      return `build the ${named(tile)} on ${cell}${sent}`;
    case "use":
      return `use the ${named(standing.tile)} on ${cell}`;
    case "card":
      return `use your ${view.players.find(({ name }) => name === view.viewer).row[card - 1].name}`;
    case "feed":
      return `feed your workers ${goodsInWords(food)}${buy ? `, buying ${goodsInWords(buy)}` : ""}`;
    default:
      return {
        hire: "hire an artisan",
        upgrade: "upgrade an artisan",
        cycle: "cycle a deck",
        end: view.phase === "visit" ? "end the visit" : "end your turn",
      }[choice.action];
  }
}

/** The words to show, and the move if it is among the scene's choices. */
export async function fetchHint({ view, choices, previewed }, token) {
  const asked = { token, body: { moves: previewed ?? [] } };
  try {
    const { move } = await call(`/v1/games/${view.game}/hint`, asked);
    const choice = choices.find((each) => each.move === move);
    if (choice) return { move, words: `You could ${inWords(choice, view)}.` };
    return { words: "There is no hint for this position." };
  } catch (error) {
    return { words: error.message };
  }
}
