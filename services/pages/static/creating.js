// Requests that create a game or a player, which must not make a second one when a reply is lost.

import { call, pause, randomHex } from "./api.js";
import { thisTab } from "./storage.js";

const SENDINGS = 3;
// The server honours a visitor's key for 15 minutes.
const KEY_LIFE_MS = 10 * 60_000;

/** Until it is answered, the same request keeps its idempotency key, also through a reload. */
export async function createOnce(path, token, body) {
  const [slot, asked] = [`unanswered:${path}`, JSON.stringify(body)];
  const earlier = thisTab.get(slot);
  const repeats = earlier?.asked === asked && Date.now() - earlier.sent < KEY_LIFE_MS;
  const key = repeats ? earlier.key : randomHex();
  thisTab.set(slot, { asked, key, sent: Date.now() });
  for (let sending = 1; ; sending += 1) {
    try {
      const created = await call(path, { token, body, key });
      thisTab.set(slot, null);
      return created;
    } catch (error) {
      if (error.status === 409) thisTab.set(slot, null);
      if (!error.passing || error.status === 429) throw error;
      if (sending === SENDINGS) {
        error.message += " It is safe to try again: nothing is made twice.";
        throw error;
      }
      await pause(400 * sending);
    }
  }
}
