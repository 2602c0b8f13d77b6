// Tells a page of lists when to refresh, from the feeds that it names.

import { pause } from "./api.js";
import { disconnected } from "./notice.js";
import { followFeed } from "./server-events.js";

// A browser has six connections to a server, for all its tabs and their requests.
const MOST_FEEDS = 3;
const BETWEEN_REFRESHES_MS = 1000;

let latest = null;

/** With this in its query, a request shares the server's work with all who heard the same event. */
export const asOfNews = () => (latest ? { event: latest } : {});

/** Returns the function that sets which feeds are followed: pairs of path and token, best first. */
export function startNews(refresh) {
  const followed = new Map();
  let [due, running] = [false, false];

  async function changed(event) {
    latest = event?.id ?? latest;
    due = true;
    if (running) return;
    running = true;
    while (due && !document.hidden) {
      due = false;
      await refresh();
      await pause(BETWEEN_REFRESHES_MS);
    }
    running = false;
  }

  // A feed that is refused for good has a dead token, which the lists then find.
  const onLost = (error) => (error.passing === false ? changed() : disconnected(error));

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
      const { signal } = followed.get(key);
      // Only the lobby's feed has no token, and it begins with an event.
      followFeed(path, { token, signal, onOpen: token && changed, onEvent: changed, onLost });
    }
  };
}
