// From the legal moves to the next thing to ask. It knows no rule: it only tells moves apart.

const only = (action, key) => (choice) => (choice.action === action ? key(choice) : "");
const clause = (name) => (choice) => `${name}:${JSON.stringify(choice[name] ?? null)}`;

function opening(choice) {
  if (choice.action === "build") return `tile:${choice.tile}`;
  if (choice.cell) return `cell:${choice.cell}`;
  return `${choice.action}:${choice.card ?? 0}:${choice.option ?? 0}`;
}

// In the order asked. An answer like `cell:C2` is also the `data-pick` of a piece on the table.
const QUESTIONS = {
  worker: (choice) => `worker:${choice.worker}`,
  opening,
  site: only("build", (choice) => `cell:${choice.cell}`),
  artisan: only("build", (choice) => `artisan:${choice.card}:${choice.option}`),
  again: (choice) => `cell:${choice.again}`,
  deck: clause("deck"),
  less: clause("less"),
  pay: clause("pay"),
  take: clause("take"),
  cube: clause("cube"),
  buy: clause("buy"),
  food: clause("food"),
};

/** The first question with several answers, each with the moves that it leaves; or null. */
export function nextQuestion(choices) {
  for (const [name, answerOf] of Object.entries(QUESTIONS)) {
    const answers = new Map();
    for (const choice of choices) {
      const answer = answerOf(choice);
      if (!answers.has(answer)) answers.set(answer, []);
      answers.get(answer).push(choice);
    }
    if (answers.size > 1) return { name, answers };
  }
  return null;
}

/** Even a forced move waits for one click. */
export function firstQuestion(choices) {
  const forced = { name: "opening", answers: new Map([[opening(choices[0]), choices]]) };
  return nextQuestion(choices) ?? forced;
}

const total = (goods) => Object.values(goods).reduce((sum, count) => sum + count, 0);
const span = (numbers) => [Math.min(...numbers), Math.max(...numbers)];

/** One of the moves left, if the question is about how to build on or use a cell already chosen. */
export function settledCell({ name, answers }) {
  const [[choice]] = answers.values();
  return choice.cell && !["worker", "opening", "site"].includes(name) ? choice : null;
}

/** A use of a building or a card that gives something and costs nothing, if there is one. */
export function freeUse({ answers }) {
  const isFree = ({ action, outcome: { pays, gains, points } }) =>
    ["use", "card"].includes(action) && total(pays) === 0 && total(gains) + points > 0;
  return [...answers.values()].flat().find(isFree);
}

/** What is in all of `heaps`, and the least and the most that one has beyond that. */
function shared(heaps) {
  const least = (kind) => Math.min(...heaps.map((goods) => goods[kind] ?? 0));
  const sure = Object.fromEntries(Object.keys(heaps[0]).map((kind) => [kind, least(kind)]));
  return { sure, open: span(heaps.map((goods) => total(goods) - total(sure))) };
}

/** What these moves cost and give. Those that buy nothing speak for the rest. */
export function sharedOutcome(choices) {
  const plain = choices.filter((choice) => !choice.buy);
  const outcomes = (plain.length ? plain : choices).map((choice) => choice.outcome);
  return {
    pays: shared(outcomes.map(({ pays }) => pays)),
    gains: shared(outcomes.map(({ gains }) => gains)),
    points: span(outcomes.map(({ points }) => points)),
  };
}
