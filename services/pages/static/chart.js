// The scores, move by move. Lines differ by dashes and letters as well as by colour.

import { byId, svg } from "./dom.js";

const PLOT = { left: 26, right: 292, top: 10, bottom: 152 };
const DASHES = [null, "8 3", "2 3", "9 3 2 3"];
const BADGE = 9;

/** `owners` are in turn order, like each moment's scores. */
export function drawChart(moments, owners, at) {
  const scored = moments.filter((moment) => moment.scores.length);
  if (!scored.length) return;
  const latest = scored.at(-1);
  const all = scored.flatMap((moment) => moment.scores);
  const [low, high] = [Math.min(0, ...all), Math.max(10, ...all)];
  const x = (move) => PLOT.left + ((PLOT.right - PLOT.left) * move) / Math.max(latest.move, 1);
  const y = (score) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (score - low)) / (high - low);
  const upright = (move, kind) =>
    svg("path", { d: `M${x(move)} ${PLOT.top}V${PLOT.bottom}`, class: kind });

  const levels = roundLevels(low, high).map((score) => [
    svg("path", { d: `M${PLOT.left} ${y(score)}H${PLOT.right}`, class: "rule" }),
    svg("text", { x: PLOT.left - 4, y: y(score) + 4, "text-anchor": "end" }, score),
  ]);
  const rounds = scored
    .filter((moment, index) => moment.round !== scored[index - 1]?.round)
    .map((moment) => [
      upright(moment.move, "rule"),
      svg("text", { x: x(moment.move), y: PLOT.bottom + 16 }, `R${moment.round}`),
    ]);
  const lines = owners.map((owner, seat) =>
    svg("polyline", {
      points: scored.map((moment) => `${x(moment.move)},${y(moment.scores[seat])}`).join(" "),
      stroke: owner.colour,
      "stroke-dasharray": DASHES[owner.hat],
    }),
  );
  const words = owners.map((owner, seat) => `${owner.name} ${latest.scores[seat]}`).join(", ");
  byId("chart").replaceChildren(
    svg(
      "svg",
      { viewBox: "0 0 316 176", role: "img", "aria-label": `Scores by move. Latest: ${words}.` },
      levels,
      rounds,
      lines,
      upright(at, "cursor"),
      lineEnds(owners, latest.scores.map(y)),
    ),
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
