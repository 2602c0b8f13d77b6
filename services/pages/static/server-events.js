// One connection to a feed of server-sent events.

import { request } from "./api.js";

// The server sends a comment well within this time, so silence means a dead connection.
const SILENCE_MS = 45_000;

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
    onConnected();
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
