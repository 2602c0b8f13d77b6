// Follows a game's server-sent events, and takes up where it left off when the line drops.

import { pause, request } from "./api.js";

// The server sends a comment well within this time, so silence means a dead connection.
const SILENCE = 45_000;
const LONGEST_WAIT = 5000;

/** `after` gives the last record that the page has. Returns once the log is sealed. */
export async function follow(path, { after, token, onRecord, onConnected, onLost }) {
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
    const line = new AbortController();
    const hangUp = () => line.abort();
    let watchdog = setTimeout(hangUp, SILENCE);
    window.addEventListener("offline", hangUp, { signal: line.signal });
    try {
      const options = { token: token(), signal: line.signal };
      const response = await request(`${path}?after=${after()}`, options);
      onConnected();
      if (response.status === 204) return;
      for await (const text of linesOf(response.body)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, SILENCE);
        if (!text.startsWith("data:")) continue;
        const event = JSON.parse(text.slice("data:".length));
        wait = 250;
        onRecord(event);
      }
    } catch (error) {
      onLost(error);
    } finally {
      clearTimeout(watchdog);
      hangUp();
    }
    await pause(wait);
  }
}

async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}
