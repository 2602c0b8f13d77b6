// What every page about one tournament does: stay up to date, and print one of its parts.

import { pause, poll } from "./api.js";
import { byId, say } from "./dom.js";
import { connected, deadEnd, disconnected } from "./notice.js";
import { patch } from "./patch.js";
import { pageId } from "./site.js";
import { championLine, stage, terms } from "./tournament-words.js";

const REFRESH_MS = 2500;

export const TOURNAMENT = `/v1/tournaments/${pageId()}`;

/**
 * Shows what `load` gives, now and every few seconds, and returns a function that does it at once.
 * An answer that a later one has overtaken is dropped. `restMs` gives a further wait between loads.
 */
export function keepShowing(load, show, restMs = () => 0) {
  let [asked, shown] = [0, 0];
  async function refresh() {
    asked += 1;
    const number = asked;
    try {
      const loaded = await load();
      if (number > shown) show(loaded);
      shown = Math.max(shown, number);
      connected();
    } catch (error) {
      if (error.passing === undefined) throw error;
      if (error.passing || shown) disconnected(error);
      else {
        deadEnd(
          "There is no such tournament",
          "Check that the link is whole, and that it is for this server.",
        );
        return false;
      }
    }
    return true;
  }
  poll(async () => (await refresh()) && pause(restMs()), REFRESH_MS);
  document.addEventListener("visibilitychange", () => shown && !document.hidden && refresh());
  return refresh;
}

export function showHeading(tournament) {
  say(byId("name"), tournament.name);
  say(byId("stage"), stage(tournament));
  say(byId("terms"), terms(tournament));
  patch(byId("champion"), championLine(tournament));
}

/** Prints the page's heading and this section alone. */
export function printOnly(section) {
  for (const other of document.querySelectorAll(".printed")) other.classList.remove("printed");
  section.classList.add("printed");
  print();
}

addEventListener("afterprint", () => {
  document.querySelector(".printed")?.classList.remove("printed");
});
