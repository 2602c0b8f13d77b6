// What the others did since this seat's last turn, whole. The board marks the same cells.

import { byId, html, refill } from "./dom.js";

const momentsBySeq = new Map();

export function noteMoments(moments) {
  for (const moment of moments) momentsBySeq.set(moment.seq, moment);
}

/** `seqs` number the records. Each player's turn is one item. */
export function showRecap(seqs) {
  const turns = [];
  for (const { by, text } of seqs.flatMap((seq) => momentsBySeq.get(seq) ?? [])) {
    const turn = turns.at(-1);
    if (by && turn?.by === by) turn.texts.push(text.replace(`${by} ends the turn.`, ""));
    else turns.push({ by, texts: [text] });
  }
  byId("recap").hidden = !turns.length;
  refill(
    byId("recap").querySelector("ul"),
    turns.map(({ texts }) => html("li", {}, texts.join(" ").trim())),
  );
}
