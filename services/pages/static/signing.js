// This browser's Ed25519 key. It can sign, but no script can read it out.

const ALGORITHM = { name: "Ed25519" };

const hex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

const answered = (request) =>
  new Promise((done, fail) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => fail(request.error);
  });

async function storedPair() {
  const opening = indexedDB.open("littletown", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  const database = await answered(opening);
  const stored = () => answered(database.transaction("keys").objectStore("keys").get("player"));
  if (!(await stored())) {
    const pair = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
    const writing = database.transaction("keys", "readwrite", { durability: "strict" });
    // `add` fails if another tab was first, and then both use that tab's key.
    writing.objectStore("keys").add(pair, "player");
    await new Promise((done) => {
      writing.oncomplete = done;
      writing.onabort = done;
    });
  }
  return stored();
}

async function openKey() {
  try {
    const { publicKey, privateKey } = await storedPair();
    return {
      public: hex(await crypto.subtle.exportKey("raw", publicKey)),
      /** `fields` are in alphabetical order, so that these are the canonical bytes. */
      async sign(fields) {
        const message = new TextEncoder().encode(JSON.stringify(fields));
        return hex(await crypto.subtle.sign(ALGORITHM, privateKey, message));
      },
    };
  } catch {
    return null;
  }
}

let opened = null;

/** Made on first use. Null where the browser can't make a key, or can't keep one. */
export function browserKey() {
  opened ??= openKey();
  return opened;
}

export const whyNoKey = () =>
  window.isSecureContext
    ? "this browser can't make or keep a key"
    : "a browser signs only on a secure (HTTPS) address";

/** `view` has the position and the last record seen. `text` is the move, the nonce, or empty. */
export async function signAct(key, act, { game, viewer, move, head }, text) {
  const fields = { act, at: move, game, kind: "act", name: viewer, seen: head, text };
  return { key: key.public, seen: head, value: await key.sign(fields) };
}

export async function voucherFor(key, newKey) {
  const signature = await key.sign({ key: newKey, kind: "voucher" });
  return { key: newKey, by: key.public, signature };
}
