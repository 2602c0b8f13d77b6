// Resources, coins and points, as icons that a screen reader can also say.

import { html, icon } from "./dom.js";

const KINDS = ["wood", "stone", "fish", "wheat", "coins"];

const kindsIn = (goods) => KINDS.filter((kind) => goods?.[kind]);

function named(count, kind) {
  const word = { coins: "coin", vp: "point" }[kind];
  return `${count} ${word ? word + (Math.abs(count) === 1 ? "" : "s") : kind}`;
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

export function outcomeIcons({ pays, gains, points }) {
  const scored = points ? amount(Math.abs(points), "vp", points > 0 ? "+" : "−") : null;
  return html("span", { class: "outcome" }, amounts(pays, "−"), amounts(gains, "+"), scored);
}
