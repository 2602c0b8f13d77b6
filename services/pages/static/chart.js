// Scores or chances, move by move. Lines differ by dashes and letters as well as by colour.

import { byId, html, svg } from "./dom.js";

const PLOT = { left: 26, right: 292, top: 10, bottom: 152 };
const DASHES = [null, "8 3", "2 3", "9 3 2 3"];
const BADGE = 9;

/** `owners` are in turn order, like each moment's scores. */
export function drawChart(moments, owners, at) {
  const scored = moments.filter((moment) => moment.scores.length);
  if (!scored.length) return;
  const rounds = scored.filter((moment, index) => moment.round !== scored[index - 1]?.round);
  const lines = owners.map((_, seat) => scored.map(({ move, scores }) => [move, scores[seat]]));
  const all = scored.flatMap((moment) => moment.scores);
  const range = [Math.min(0, ...all), Math.max(10, ...all)];
  const game = { owners, rounds, moves: scored.at(-1).move };
  byId("chart").replaceChildren(plot("Scores", lines, range, game, at));
}

/** `chances` has each seat's moves, each with a chance from 0 to 1. */
export function drawChances(chances, game, at) {
  const lines = chances.map((line) => line.map(([move, chance]) => [move, 100 * chance]));
  byId("chances").replaceChildren(
    html("h3", {}, "Chance to win, in per cent"),
    plot("Chances", lines, [0, 100], game, at),
  );
}

/** Each of `lines` is a seat's moves and values. `rounds` are the moments that began one. */
function plot(title, lines, [low, high], { owners, rounds, moves }, at) {
  const x = (move) => PLOT.left + ((PLOT.right - PLOT.left) * move) / Math.max(moves, 1);
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (value - low)) / (high - low);
  const upright = (move, kind) =>
    svg("path", { d: `M${x(move)} ${PLOT.top}V${PLOT.bottom}`, class: kind });

  const levels = roundLevels(low, high).map((value) => [
    svg("path", { d: `M${PLOT.left} ${y(value)}H${PLOT.right}`, class: "rule" }),
    svg("text", { x: PLOT.left - 4, y: y(value) + 4, "text-anchor": "end" }, value),
  ]);
  const starts = rounds.map((moment) => [
    upright(moment.move, "rule"),
    svg("text", { x: x(moment.move), y: PLOT.bottom + 16 }, `R${moment.round}`),
  ]);
  const drawn = owners.map((owner, seat) =>
    svg("polyline", {
      points: lines[seat].map(([move, value]) => `${x(move)},${y(value)}`).join(" "),
      stroke: owner.colour,
      "stroke-dasharray": DASHES[owner.hat],
    }),
  );
  const latest = lines.map((line) => Math.round(line.at(-1)?.[1] ?? 0));
  const words = owners.map((owner, seat) => `${owner.name} ${latest[seat]}`).join(", ");
  return svg(
    "svg",
    { viewBox: "0 0 316 176", role: "img", "aria-label": `${title} by move. Latest: ${words}.` },
    levels,
    starts,
    drawn,
    upright(at, "cursor"),
    lineEnds(owners, latest.map(y)),
  );
}

function roundLevels(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => (high - low) / n <= 5);
  const levels = [];
  for (let score = Math.ceil(low / step) * step; score <= high; score += step) levels.push(score);
  return levels;
}

/** Each line's letters, moved apart where scores are close. */
function lineEnds(owners, heights) {
  const ends = owners.map((owner, seat) => ({ owner, y: heights[seat] })).sort((a, b) => a.y - b.y);
  ends.forEach((end, index) => {
    const lowest = PLOT.bottom + BADGE - 2 * BADGE * (ends.length - 1 - index);
    end.y = Math.min(lowest, Math.max(end.y, (ends[index - 1]?.y ?? -Infinity) + 2 * BADGE));
  });
  const x = PLOT.right + BADGE + 3;
  return ends.map(({ owner, y }) => [
    svg("circle", { cx: x, cy: y, r: BADGE, fill: owner.colour }),
    svg(
      "text",
      { x, y: y + 4, "text-anchor": "middle", class: "letters", fill: owner.ink },
      owner.letters,
    ),
  ]);
}
