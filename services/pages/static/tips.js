// One tip at a time, at the moment that it matters. A tip that was acknowledged stays away.

import { thisBrowser } from "./storage.js";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const tipsAreOn = () => !thisBrowser.get("tips-off");
const acknowledged = () => thisBrowser.get("tips-read") ?? [];
export const acknowledge = (id) => thisBrowser.set("tips-read", [...acknowledged(), id]);

/** Turning them on brings back those that were read. */
export function turnTips(on) {
  thisBrowser.set("tips-off", !on);
  if (on) thisBrowser.set("tips-read", []);
}

export const foodNeeded = (player) => Math.max(0, player.workers - player.fish - player.wheat);

function usesRivals({ action, cell }, view) {
  const building = view.board.buildings.find((each) => each.cell === cell);
  return action === "use" && building && building.owner !== view.viewer;
}

/** The most pressing first. Each entry is an id, whether it applies now, and its words. */
function tipsFor({ view, choices }, me, numbers) {
  const { toll, resource_price, hunger_penalty, coins_per_point } = numbers;
  const can = (...actions) => choices.some(({ action }) => actions.includes(action));
  const placing = view.phase === "place";
  const short = hunger_penalty > 0 && foodNeeded(me) > 0;
  const [penalty, price] = [counted(hunger_penalty, "point"), counted(resource_price, "coin")];
  const objectives = [
    "objectives",
    placing && me.objectives.length > me.achieved.length,
    "You have secret objectives, listed under your name. Each scores by itself when you meet it.",
  ];
  // Hunger presses in nearly every turn, so the objectives get one turn ahead of it.
  const secondTurn = view.round === 1 && me.free_workers.length === me.workers - 1;
  return [
    [
      "feeding",
      view.phase === "feed" && short,
      `Each hungry worker costs ${penalty}. Food can be bought for ${price} each, if you have them.`,
    ],
    [
      "aim",
      placing && view.round === 1 && me.free_workers.length === me.workers,
      `The most points after ${counted(view.rounds, "round")} win. Gather from the cells around ` +
        "a worker, build for points, and keep your workers fed.",
    ],
    ...(secondTurn ? [objectives] : []),
    [
      `hunger-${view.round === 1 ? "first" : "later"}`,
      placing && short && me.free_workers.length <= Math.max(2, foodNeeded(me)),
      `Your workers eat when the round ends, and each hungry one costs ${penalty}. ` +
        "Gather beside a lake for fish, or use a wheat field.",
    ],
    [
      "toll",
      toll > 0 && choices.some((choice) => usesRivals(choice, view)),
      `You may use a rival's building too, for a toll of ${counted(toll, "coin")} to its owner.`,
    ],
    [
      "visit",
      view.phase === "visit",
      "One of your buildings lets you use those around it, once each, before the workers eat.",
    ],
    ["use", can("use"), "You may use each building around your worker once, in any order."],
    [
      "hire",
      can("hire", "upgrade"),
      "A new artisan scores its star, and helps the workers beside it from now on. " +
        "Take it last: after it you can use no more buildings or cards.",
    ],
    [
      "last-round",
      placing && view.round === view.rounds,
      "This is the last round. The workers still eat, leftover resources score nothing, and you " +
        `get 1 point for every ${counted(coins_per_point, "coin")}.`,
    ],
    [
      "buy",
      placing && choices.some((choice) => choice.buy),
      `A building scores its star at once. If you lack a resource for it, ${price} can replace one.`,
    ],
    objectives,
  ];
}

/** The id and words of the tip for the seat that is to move, or null. */
export function currentTip(scene, me, numbers) {
  if (!tipsAreOn() || !scene.choices.length) return null;
  const read = acknowledged();
  const due = tipsFor(scene, me, numbers).filter(([id, applies]) => applies && !read.includes(id));
  return due.length ? { id: due[0][0], words: due[0][2] } : null;
}
