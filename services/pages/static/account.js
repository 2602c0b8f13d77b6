// The player who uses this browser.

import { call } from "./api.js";
import { createOnce } from "./creating.js";
import { keepPlayerToken, playerToken } from "./tokens.js";

/** The `player` id, `name` and `token`, or null if it is not a player's token on this server. */
export async function playerOf(token) {
  if (!token) return null;
  try {
    const { role, player, name } = await call("/v1/me", { token });
    return role === "player" ? { player, name, token } : null;
  } catch (error) {
    if (error.status === 401) return null;
    throw error;
  }
}

export const signedIn = () => playerOf(playerToken());

export async function signUp(name) {
  const made = await createOnce("/v1/players", null, { name });
  keepPlayerToken(made.token);
  return made;
}
