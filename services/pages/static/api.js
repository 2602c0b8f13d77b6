// Requests to the API. A token has a header of its own, as a proxy's login may need Authorization.

import { sitePath } from "./site.js";

const PATIENCE = 20_000;
const ATTEMPTS = 3;

let refusedInARow = 0;

export class Refusal extends Error {
  /** `status` is 0 if no answer came. `seconds` is how long the server asks to be left alone. */
  constructor(status, code, message, seconds = 0) {
    super(message);
    this.status = status;
    this.code = code;
    this.seconds = seconds;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }

  /** The milliseconds to wait. They grow and are spread, so that a crowd doesn't return at once. */
  get delay() {
    return this.seconds * 1000 * (1 + Math.random() * Math.min(2 * refusedInARow, 8));
  }
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

export function randomHex() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const lost = () => new Refusal(0, "lost", "The server can't be reached.");

/** The response, or a `Refusal` with a sentence to show. With a `body` it is a POST. */
export async function request(path, { token, body, key, signal } = {}) {
  if (token && !/^[!-~]+$/.test(token)) throw new Refusal(401, "bad-token", "That is no token.");
  const headers = {
    ...(token && { "Littletown-Token": token }),
    ...(body && { "Content-Type": "application/json" }),
    ...(key && { "Idempotency-Key": key }),
  };
  const response = await fetch(sitePath(path), {
    method: body ? "POST" : "GET",
    headers,
    body: body && JSON.stringify(body),
    signal: signal ?? AbortSignal.timeout(PATIENCE),
  }).catch(() => Promise.reject(lost()));
  refusedInARow = response.ok ? 0 : refusedInARow + 1;
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `the server answered ${response.status}`;
  const sentence = `${detail.charAt(0).toUpperCase()}${detail.slice(1).replace(/\.$/, "")}.`;
  const seconds = Number(response.headers.get("Retry-After")) || 0;
  throw new Refusal(response.status, problem.code, sentence, seconds);
}

export async function call(path, options) {
  return (await request(path, options)).json().catch(() => Promise.reject(lost()));
}

/** A write that is tried again under one key, so that it happens once however often it is sent. */
export async function write(path, token, body) {
  const key = randomHex();
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await call(path, { token, body, key });
    } catch (error) {
      if (!error.passing || attempt === ATTEMPTS) throw error;
      await pause(400 * attempt);
    }
  }
}
