// Each question, and each of its answers, in a player's words.

import { byId, html, icon, titled } from "./dom.js";
import { goodsInWords, outcomeIcons } from "./goods.js";
import { freeUse, settledCell, sharedOutcome } from "./questions.js";
import { foodNeeded } from "./tips.js";

const OPENINGS = {
  action: "What next?",
  upgrade: "Anything more?",
  visit: "Your visit: use the buildings around it",
  feed: "Feed your workers",
};
const PROMPTS = {
  worker: "Your turn: pick a worker",
  artisan: "Which artisan helps?",
  again: "Which space do you use again?",
  deck: "Which deck do you cycle?",
  less: "What do you save?",
  pay: "What do you pay?",
  take: "What do you take?",
  cube: "Which cube goes on the card?",
  buy: "How do you pay?",
  food: "What do your workers eat?",
};

const viewerOf = (view) => view.players.find((player) => player.name === view.viewer);
const rowOf = (view) => viewerOf(view).row;
const lotAt = (cell, view) => view.board.buildings.find((building) => building.cell === cell);

/** The building or the card that a move builds or uses. */
function subject({ action, tile, cell, card }, view) {
  if (action === "card") return rowOf(view)[card - 1].name;
  return `${titled(tile ?? lotAt(cell, view).tile)} ${cell}`;
}

/** On a phone the market is out of sight, so the words lead there. */
function marketLink() {
  const click = () => byId("offers").scrollIntoView({ block: "start" });
  return html("button", { class: "to-market", click }, "pick a building");
}

export function promptFor(question, view) {
  const { name, answers } = question;
  const choices = [...answers.values()].map(([choice]) => choice);
  if (name === "site") {
    // The next click may be the last, so the price is shown before it.
    const outcome = sharedOutcome([...answers.values()][0]);
    const tile = choices[0].tile.replaceAll("-", " ");
    return [`Where does the ${tile} go? `, outcomeIcons(outcome)];
  }
  if (name === "buy" && view.phase === "feed") {
    const needed = foodNeeded(viewerOf(view));
    return needed ? `You are ${needed} food short. Buy some?` : "You have enough food. Buy anyway?";
  }
  const settled = settledCell(question);
  if (settled) return `${subject(settled, view)}: ${PROMPTS[name]}`;
  if (name !== "opening") return PROMPTS[name];
  if (choices.every(({ action }) => action === "end")) return "Nothing more to do";
  if (view.phase === "place") {
    const canBuild = choices.some((choice) => choice.action === "build");
    return ["Gather on a lit cell", canBuild && [", or ", marketLink()]];
  }
  const free = view.phase === "action" && freeUse(question);
  return free ? `What next? ${subject(free, view)} is free to use` : OPENINGS[view.phase];
}

const words = (main, detail) =>
  html("span", { class: "words" }, html("b", {}, main), detail && [" ", html("small", {}, detail)]);
const cardName = (card) => card?.name ?? "blank";
const pileOf = (view, deck) => view.decks.find((each) => each.deck === deck);
const side = (choice, view) =>
  choice.card === (choice.worker ?? view.turn.worker) ? "left" : "right";

function cardOption(choice, view) {
  const card = rowOf(view)[choice.card - 1];
  const option = card.options[(choice.option ?? 1) - 1];
  return [icon(card.kind), words(`Use ${card.name}, on the ${side(choice, view)}`, option)];
}

function space(cell, view) {
  const lot = lotAt(cell, view);
  if (!lot) return words(`The land at ${cell}`);
  const owner = lot.owner === view.viewer ? "yours" : `toll to ${lot.owner}`;
  return [icon(`tile-${lot.tile}`), words(`${titled(lot.tile)} ${cell}`, `${lot.text}; ${owner}`)];
}

const cubeInWords = (_, cube) => `like its ${cube === "1" ? "first" : "second"} cube`;

function recruit(choice, view) {
  const old = rowOf(view)[choice.card - 1];
  const level = choice.action === "hire" ? 1 : old.level + 1;
  const card = pileOf(view, `${view.turn.action} ${level}`).top;
  const title =
    choice.action === "hire"
      ? `Hire ${card.name} on the ${side(choice, view)}${old ? `, replacing ${old.name}` : ""}`
      : `Upgrade ${old.name} to ${card.name}`;
  return [icon(card.kind), words(title, card.text.replace(/as cube (\d)/g, cubeInWords))];
}

function cycled({ deck }, view) {
  const { name, top } = pileOf(view, deck);
  return words(`${name}: put ${top.name} under`, top.text.replace(/as cube (\d)/g, cubeInWords));
}

const ACTIONS = {
  use: (choice, view) => space(choice.cell, view),
  card: cardOption,
  hire: recruit,
  upgrade: recruit,
  cycle: () => words("Cycle a deck"),
  feed: () => words("Feed"),
};

function buying(choice, view) {
  if (choice.buy) return words(`Buy ${goodsInWords(choice.buy)}`);
  return words(view.phase === "feed" ? "Buy nothing" : "From your stock");
}

/** The price and any hunger, but not the meal: what the workers eat is the next question. */
function foodPrice(choices) {
  const { pays, gains, points } = sharedOutcome(choices);
  const price = { sure: { coins: pays.sure.coins }, open: [0, 0] };
  const icons = outcomeIcons({ pays: price, gains, points });
  if (!icons.hasChildNodes()) icons.append(html("span", { class: "unsettled" }, "no cost"));
  return icons;
}

const ANSWERS = {
  worker: ({ worker }, view) => {
    const beside = rowOf(view).slice(worker - 1, worker + 1);
    const cards = beside.some(Boolean) && beside.map(cardName).join(" · ");
    return words(`Worker ${worker}`, cards);
  },
  opening: (choice, view) => ACTIONS[choice.action](choice, view),
  artisan: (choice, view) => (choice.card ? cardOption(choice, view) : words("No artisan")),
  again: (choice, view) => space(choice.again, view),
  deck: cycled,
  less: (choice) => words(`Save ${goodsInWords(choice.less)}`),
  pay: (choice) => words(`Pay ${goodsInWords(choice.pay)}`),
  take: (choice) => words(`Take ${goodsInWords(choice.take)}`),
  cube: (choice) => [icon(choice.cube), words(titled(choice.cube))],
  buy: buying,
  food: (choice) => words(`Eat ${goodsInWords(choice.food)}`),
};
const CLOSING = ["hire", "upgrade", "cycle"];
const isUse = ([{ action }]) => action === "use" || action === "card";

/** The content of the button for an answer to `question` that leaves these moves. */
export function answerFace({ name, answers }, choices, view) {
  const closes = CLOSING.includes(choices[0].action) && [...answers.values()].some(isUse);
  const face = [ANSWERS[name](choices[0], view)].flat();
  const warning = html("small", { class: "closes" }, "Ends your use of buildings and cards");
  if (closes) face.at(-1).append(" ", warning);
  if (name === "buy" && view.phase === "feed") return [face, " ", foodPrice(choices)];
  return [face, " ", name !== "worker" && outcomeIcons(sharedOutcome(choices))];
}
