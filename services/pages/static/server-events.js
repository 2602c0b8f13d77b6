// Feeds of server-sent events: one connection, and following a feed through many.

import { pause, request } from "./api.js";

// The server sends a comment well within this time, so silence means a dead connection.
const SILENCE_MS = 45_000;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;

// A browser has six connections to a server for all its tabs. So of the hidden tabs that want a
// feed, only the one that was hidden last has it: it tells the others to hang up.
const hiddenTabs = new BroadcastChannel("littletown:hidden-feed");

const sightChanges = () =>
  new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));

/**
 * Follows a feed while the tab is in sight, or while `wantedUnseen()`, until `signal` aborts.
 * `onLost` is told of each failure. It gives up at a refusal that would not pass.
 */
export async function followFeed(path, { token, onOpen, onEvent, onLost, wantedUnseen, signal }) {
  let wait = FIRST_WAIT_MS;
  while (!signal?.aborted) {
    const [hidden, line] = [document.hidden, new AbortController()];
    const hangUp = () => line.abort();
    const untilHungUp = { signal: line.signal };
    document.addEventListener("visibilitychange", hangUp, untilHungUp);
    signal?.addEventListener("abort", hangUp, untilHungUp);
    // A page that is being left is hidden too, but doesn't outlast this pause.
    if (hidden) await pause(FIRST_WAIT_MS);
    if (hidden && !line.signal.aborted && wantedUnseen?.()) {
      hiddenTabs.postMessage(null);
      hiddenTabs.addEventListener("message", hangUp, untilHungUp);
    } else if (hidden) hangUp();
    while (!line.signal.aborted) {
      let delay = 0;
      try {
        for await (const event of serverEvents(path, token, onOpen, line.signal)) {
          // Not on opening: a server that has lost its store opens a feed and ends it at once.
          wait = FIRST_WAIT_MS;
          onEvent(event);
        }
      } catch (error) {
        if (line.signal.aborted) break;
        onLost?.(error);
        if (error.passing === false) return hangUp();
        delay = error.delay ?? 0;
      }
      await pause(Math.max(wait, delay));
      wait = Math.min(2 * wait, LONGEST_WAIT_MS);
    }
    if (hidden && document.hidden) await sightChanges();
  }
}

/**
 * Each event's data, until the feed ends or goes silent, the tab leaves sight, or `signal` aborts.
 * Returns true if the server has no more to send.
 */
export async function* serverEvents(path, token, onConnected, signal) {
  const line = new AbortController();
  const hangUp = () => line.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  window.addEventListener("offline", hangUp, { signal: line.signal });
  document.addEventListener("visibilitychange", hangUp, { signal: line.signal });
  signal?.addEventListener("abort", hangUp, { signal: line.signal });
  try {
    const response = await request(path, { token, signal: line.signal });
    onConnected?.();
    if (response.status === 204) return true;
    for await (const text of linesOf(response.body)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      if (text.startsWith("data:")) yield JSON.parse(text.slice("data:".length));
    }
    return false;
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}

async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (begun + chunk.value).split("\n");
    begun = lines.pop();
    yield* lines;
  }
}
