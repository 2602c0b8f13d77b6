// Follows a game's server-sent events, and takes up where it left off when the line drops.

import { call } from "./api.js";
import { serverEvents } from "./server-events.js";
import { unzipped } from "./unzip.js";

const LONGEST_WAIT = 5000;
const BETWEEN_LOOKS = 2000;

/**
 * `after` gives the last record that the page has. While it is `watching` with no seat, it hears
 * of scenes in place of records. Returns once the log is sealed.
 */
export async function follow(game, page) {
  let wait = 250;
  for (;;) {
    let [delay, parts] = [0, {}];
    try {
      // A browser has only six connections to a server for all its tabs, so hidden ones hold none.
      for await (const event of document.hidden ? look(game, page) : listen(game, page)) {
        wait = 250;
        if (event.drawn) {
          // After its first scene, a connection brings only the parts that have changed.
          const { moments, scene } = await unzipped(event.drawn);
          parts = { ...parts, ...scene.parts };
          page.onScene({ ...scene, parts, now: event.now }, moments);
        } else page.onRecord(event);
        if (event.kind === "sealed") return;
      }
    } catch (error) {
      if (!document.hidden || error.status) page.onLost(error);
      delay = error.delay ?? 0;
    }
    await rest(Math.max(delay, document.hidden ? BETWEEN_LOOKS : wait));
    wait = Math.min(2 * wait, LONGEST_WAIT);
  }
}

/** Cut short when the tab comes into sight, or leaves it. */
function rest(milliseconds) {
  return new Promise((done) => {
    const wake = () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wake);
      done();
    };
    const timer = setTimeout(wake, milliseconds);
    document.addEventListener("visibilitychange", wake);
  });
}

/** It asks for the page's last record again, in case that is the seal. */
async function* look(game, { after, token }) {
  yield* await call(`${game}/history?after=${after() - 1}`, { token: token() });
}

async function* listen(game, { after, token, watching, onConnected }) {
  const path = `${game}${watching() ? "/scene" : ""}/events?after=${after()}`;
  if (yield* serverEvents(path, token(), onConnected)) yield { kind: "sealed", seq: after() };
}
