// What every page about one tournament does: stay up to date, and print one of its parts.

import { call, pause } from "./api.js";
import { byId, say } from "./dom.js";
import { connected, deadEnd, disconnected } from "./notice.js";
import { patch } from "./patch.js";
import { followFeed } from "./server-events.js";
import { pageId } from "./site.js";
import { championLine, stage, terms } from "./tournament-words.js";

const RETRY_MS = 2000;
const WRONG_LINK = "Check that the link is whole, and that it is for this server.";

export const TOURNAMENT = `/v1/tournaments/${pageId()}`;

/**
 * Shows what `load` gives, now and at each event of the tournament's feed, and returns a function
 * that does it at once. `load` asks with the function that it is given: `ask(route, query, token)`.
 * With `moves`, a move at a table is news too. `wantedUnseen` is as for `followFeed`.
 */
export function keepShowing(load, show, { moves = false, wantedUnseen } = {}) {
  let [outdated, loading, shown, lost] = [false, false, false, false];
  // The event that the page is to show. With none, it is to show what is so now.
  let wanted = null;
  let heard = null;

  function ask(route = "", query = {}, token = null) {
    const asked = String(new URLSearchParams({ ...query, ...(wanted && { event: wanted }) }));
    return call(`${TOURNAMENT}${route}${asked && `?${asked}`}`, { token });
  }

  async function loadOnce() {
    try {
      show(await load(ask));
      if (!shown) follow();
      shown = true;
      if (!lost) connected();
    } catch (error) {
      if (error.passing === undefined) throw error;
      if (!error.passing && !shown) return deadEnd("There is no such tournament", WRONG_LINK);
      disconnected(error);
      outdated ||= error.passing;
      await pause(Math.max(RETRY_MS, error.delay));
    }
  }

  /** One load runs at a time, so an answer is never older than what the page shows. */
  async function refresh(event = null) {
    wanted = outdated && !wanted ? null : event;
    outdated = true;
    if (loading) return;
    loading = true;
    try {
      while (outdated) {
        outdated = false;
        await loadOnce();
      }
    } finally {
      loading = false;
    }
  }

  function follow() {
    followFeed(`${TOURNAMENT}/events${moves ? "?moves=true" : ""}`, {
      wantedUnseen,
      onEvent({ id }) {
        if (id !== heard || lost) refresh(id);
        [heard, lost] = [id, false];
      },
      onLost(error) {
        lost = true;
        disconnected(error);
      },
    });
  }

  refresh();
  return () => refresh();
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
