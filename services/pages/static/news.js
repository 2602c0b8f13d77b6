// Tells a page of lists when to refresh, from the feeds that it names.

import { pause } from "./api.js";
import { disconnected } from "./notice.js";
import { serverEvents } from "./server-events.js";

// A browser has six connections to a server, for all its tabs and their requests.
const MOST_FEEDS = 3;
const BETWEEN_REFRESHES_MS = 1000;
const LONGEST_WAIT_MS = 5000;
// No feed has the moves of other people's games, so a quiet page is refreshed this often.
const QUIET_MS = 60_000;

const inSight = () =>
  new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));

async function followFeed(path, token, changed, signal) {
  let wait = 250;
  const opened = () => {
    wait = 250;
    changed();
  };
  while (!signal.aborted) {
    if (document.hidden) {
      await inSight();
      continue;
    }
    try {
      for await (const _ of serverEvents(path, token, opened, signal)) changed();
    } catch (error) {
      if (error.passing === false) return changed();
      if (!document.hidden && !signal.aborted) disconnected(error);
    }
    await pause(wait);
    wait = Math.min(2 * wait, LONGEST_WAIT_MS);
  }
}

/** Returns the function that sets which feeds are followed: pairs of path and token, best first. */
export function startNews(refresh) {
  const followed = new Map();
  let [due, running, quiet] = [false, false, 0];

  async function changed() {
    due = true;
    if (running) return;
    running = true;
    while (due && !document.hidden) {
      due = false;
      await refresh();
      await pause(BETWEEN_REFRESHES_MS);
    }
    running = false;
    clearTimeout(quiet);
    quiet = setTimeout(changed, QUIET_MS);
  }

  return (feeds) => {
    const wanted = new Map(feeds.slice(0, MOST_FEEDS).map((feed) => [feed.join(" "), feed]));
    for (const [key, line] of followed) {
      if (wanted.has(key)) continue;
      line.abort();
      followed.delete(key);
    }
    for (const [key, [path, token]] of wanted) {
      if (followed.has(key)) continue;
      followed.set(key, new AbortController());
      followFeed(path, token, changed, followed.get(key).signal);
    }
  };
}
