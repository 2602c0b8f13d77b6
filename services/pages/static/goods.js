// Resources, coins and points, as icons that a screen reader can also say.

import { html, icon } from "./dom.js";

const KINDS = ["wood", "stone", "fish", "wheat", "coins"];

const kindsIn = (goods) => KINDS.filter((kind) => goods?.[kind]);

function named(count, kind) {
  const word = { coins: "coin", vp: "point" }[kind];
  return `${count} ${word ? word + (count === 1 ? "" : "s") : kind}`;
}

function amount(count, kind, sign = "") {
  const words = `${{ "+": "gain ", "−": "lose ", "": "" }[sign]}${named(count, kind)}`;
  const attributes = { class: "amount", role: "img", "aria-label": words };
  return html("span", attributes, `${sign}${count}`, icon(kind));
}

export const amounts = (goods, sign) =>
  kindsIn(goods).map((kind) => amount(goods[kind], kind, sign));

/** An icon for each cube, as they would lie on the table. */
export const heap = (goods) =>
  kindsIn(goods).flatMap((kind) => Array.from({ length: goods[kind] }, () => icon(kind)));

export const goodsInWords = (goods) =>
  kindsIn(goods)
    .map((kind) => named(goods[kind], kind))
    .join(", ") || "nothing";

const range = ([least, most]) => (least === most ? `${most}` : `${least} to ${most}`);

/** What a later question settles, as in "−1 of your choice". */
function unsettled(open, sign) {
  return (
    open[1] > 0 && html("span", { class: "unsettled" }, `${sign}${range(open)} of your choice`)
  );
}

function scored([least, most]) {
  if (least === most) return most !== 0 && amount(Math.abs(most), "vp", most > 0 ? "+" : "−");
  return least < 0
    ? amount(range([-most, -least]), "vp", "−")
    : amount(range([least, most]), "vp", "+");
}

/** It takes what `sharedOutcome` gives. */
export function outcomeIcons({ pays, gains, points }) {
  return html(
    "span",
    { class: "outcome" },
    [amounts(pays.sure, "−"), unsettled(pays.open, "−")],
    [amounts(gains.sure, "+"), unsettled(gains.open, "+")],
    scored(points),
  );
}
