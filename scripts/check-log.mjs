#!/usr/bin/env node
// Checks an export's chain, commitment, deal, players' signatures and seal by docs/format.md alone.
// It knows no rules, so it does not check the moves or the clocks.
// Usage: node check-log.mjs GAME.jsonl [PUBLIC_KEY] [ID=KEY | NAME=KEY ...]
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";

const sha256 = (text) => createHash("sha256").update(text, "utf8").digest("hex");
const hash = (value) => sha256(canonical(value));
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
function must(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}

// OpenSSL accepts points of small order, for which anyone can sign. These are their y values.
function isWeak(point) {
  const p = 2n ** 255n - 19n;
  const y = BigInt(`0x${Buffer.from(point, "hex").reverse().toString("hex")}`) % 2n ** 255n;
  const ofOrder8 = (121666n * (2n * y ** 2n - 1n) - 121665n * y ** 4n) % p === 0n;
  return y <= 1n || y >= p - 1n || ofOrder8;
}
function isSigned(key, signature, message) {
  if (!/^[0-9a-f]{64} [0-9a-f]{128}$/.test(`${key} ${signature}`)) return false;
  if (isWeak(key) || isWeak(signature.slice(0, 64))) return false;
  const x = Buffer.from(key, "hex").toString("base64url");
  const signer = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  return verify(null, Buffer.from(canonical(message)), signer, Buffer.from(signature, "hex"));
}

function shuffle(items, key, label) {
  const [list, words] = [[...items], []];
  for (let i = list.length - 1, block = 0; i > 0; ) {
    if (!words.length) words.push(...sha256(`${key}:${label}:${block++}`).match(/.{8}/g));
    const word = Number.parseInt(words.shift(), 16);
    if (word >= 2 ** 32 - (2 ** 32 % (i + 1))) continue;
    const j = word % (i + 1);
    [list[i], list[j]] = [list[j], list[i]];
    i--;
  }
  return list;
}

function deal(pack, { players, variant, new_buildings, ...setup }, key) {
  const inPlay = (entry) => variant !== "base" || !entry.expansion;
  const buildings = pack.buildings.filter(inPlay);
  const drawn = (b) => !b.always && (!b.expansion || (new_buildings?.includes(b.id) ?? true));
  const pile = buildings.filter(drawn).map((b) => b.id);
  const market = setup.market ?? shuffle(pile, key, "market").slice(0, pack.market_size).sort();
  const offered = (b) => b.always ?? Number(market.includes(b.id));
  const tagged = (tag) => buildings.reduce((n, b) => n + (b.tags?.includes(tag) ? offered(b) : 0), 0);
  const kept = shuffle(pack.objectives.filter(inPlay), key, "objectives")
    .filter((goal) => Object.entries(goal.needs ?? {}).every(([tag, n]) => tagged(tag) >= n))
    .map((goal) => goal.id);
  const seating = pack.seating.find((entry) => entry.players === players.length);
  const each = Math.min(seating.objectives, Math.floor(kept.length / players.length));
  const objectives = players.map((_, seat) => kept.slice(seat * each, (seat + 1) * each));
  const decks = {};
  for (const kind of variant === "base" ? [] : ["gather", "build"]) {
    for (const name of [1, 2, 3, 4].map((level) => `${kind} ${level}`)) {
      const cards = pack[variant].cards.filter((card) => `${card.kind} ${card.level}` === name);
      const ids = cards.flatMap((card) => Array(card.copies ?? 1).fill(card.id));
      decks[name] = shuffle(ids, key, name);
    }
  }
  const order = setup.fixed_order ? players : shuffle(players, key, "order");
  return { order, market, objectives, decks };
}

const KINDS = [
  "created joined dealt moved timed_out faulted resigned aborted forked sealed".split(" "),
  "forfeited paused resumed time_added outage loss_accepted".split(" "),
];
function checkFormat(first, records) {
  must(first.format <= KINDS.length, "it was written by a newer littletown");
  let format = 0;
  for (const { seq, actor, body, signature, ...record } of records) {
    const ofKind = KINDS.findIndex((kinds) => kinds.includes(body.kind)) + 1;
    must(ofKind, `record ${seq} is of an unknown kind`);
    const usesNew = ["players", "metadata", "private", "check_in", "by"].some((key) => key in body);
    const needed = Math.max(format, ofKind, usesNew || signature || actor === "visitor" ? 2 : 1);
    const due = needed > format ? needed : undefined;
    const [stated, elsewhere] = seq ? [record.format, body.format] : [body.format, record.format];
    must(stated === due && elsewhere === undefined, `record ${seq} states the wrong format`);
    format = needed;
  }
  must(first.format === format, "the first line states the wrong format");
}

const ACTS = { joined: "join", moved: "move", resigned: "resign", aborted: "resign" };
const isId = (text) => /^[0-9a-f]{12}$/.test(text);
// `pins` has keys by a player's id or a seat's name. Gives a line for each seat and each added key.
function checkActs(records, pins) {
  const seats = new Map(records[0].body.setup.players.map((name) => [name, { acts: 0, signed: 0 }]));
  const ids = records.flatMap(({ body }) => Object.values(body.players ?? {}));
  const { players = {}, waits, tournament } = records[0].body;
  for (const who of pins.keys()) {
    if (!isId(who)) must(seats.has(who), `the game has no seat named ${who}`);
    else must(ids.includes(who), `the player ${who} has no seat`);
  }
  let [owners, mayDecline] = [players, waits && !tournament && Object.keys(players).length > 0];
  const added = [];
  let [at, position, keys] = [0, [], new Map()];
  for (const record of records) {
    const { seq, game, actor, body, signature } = record;
    const [name, act] = [actor.match(/^player:(.*)/s)?.[1], ACTS[body.kind]];
    const [seat, known] = [seats.get(name), keys.get(name) ?? []];
    const bound = seat ? [!isId(name) && pins.get(name), pins.get(owners[name])].filter(Boolean) : [];
    must(name === undefined || (seat && act), `record ${seq} is no act of a seat`);
    if (seat && body.kind === "aborted") {
      must(mayDecline && body.reason === `${name} declined to play`, `record ${seq} can't decline`);
    }
    if (signature) {
      const { key, seen, value, vouchers = [] } = signature;
      const message = { act, at, game, kind: "act", name, seen, text: body.move ?? body.nonce ?? "" };
      must(seat, `record ${seq} is signed, and is no player's`);
      must(position.includes(seen), `record ${seq} was signed in another position or history`);
      must(isSigned(key, value, message), `record ${seq} has a wrong signature`);
      must(vouchers.length <= (known.includes(key) ? 0 : 16), `record ${seq} has spare vouchers`);
      vouchers.forEach((voucher, n) => {
        const leads = voucher.key === (vouchers[n + 1]?.by ?? key);
        const holds = isSigned(voucher.by, voucher.signature, { key: voucher.key, kind: "voucher" });
        must(leads && holds, `record ${seq} has a wrong voucher`);
        for (const trusted of bound) if (trusted.includes(voucher.by)) trusted.push(voucher.key);
      });
      if (known.length && ![key, ...vouchers.map(({ by }) => by)].some((k) => known.includes(k))) {
        added.push(`record ${seq} adds the key ${key} for ${name} on the token alone`);
      }
      if (!known.includes(key)) keys.set(name, [...known, key]);
      seat.signed++;
    }
    must(signature || !known.length, `record ${seq} is unsigned, and ${name} signs`);
    for (const trusted of bound) {
      must(trusted.includes(signature?.key), `record ${seq} is not by ${name}'s key`);
    }
    if (seat) seat.acts++;
    if (body.kind === "moved") at++;
    if (body.kind === "forked") [keys, owners] = [new Map(), body.players ?? {}];
    if (["dealt", "aborted"].includes(body.kind)) mayDecline = false;
    if (["dealt", "moved", "forked"].includes(body.kind)) position = [];
    position.push(hash(record));
  }
  const counts = [...seats].map(([name, { acts, signed }]) => `${name} signed ${signed} of ${acts} acts`);
  return [...counts, ...added];
}

function check(text, pinned, pins) {
  const lines = text.trimEnd().split(/\r?\n/);
  const [first, ...records] = lines.map((line, index) => {
    must(canonical(JSON.parse(line)) === line, `line ${index + 1} is not canonical`);
    return JSON.parse(line);
  });
  const [created, seal] = [records[0].body, records.at(-1)];
  const all = (kind) => records.filter((record) => record.body.kind === kind);
  checkFormat(first, records);
  must(hash(first.pack) === first.hash && first.hash === created.pack, "the pack was changed");
  must(sha256(created.secret) === created.commitment, "the secret does not fit the commitment");
  records.forEach(({ seq, prev, body }, n) => {
    const before = n ? hash(records[n - 1]) : "0".repeat(64);
    must(seq === n && prev === before, `the chain breaks at record ${n}`);
    must((body.secret ?? created.secret) === created.secret, `record ${n} has another secret`);
  });
  const nonce = (name) => all("joined").find((r) => r.actor === `player:${name}`)?.body.nonce ?? "";
  const source = { nonces: created.setup.players.map(nonce), secret: created.secret };
  const key = hash(created.deal === "seeded" ? { seed: created.seed } : source);
  for (const { body } of created.deal === "stated" ? [] : all("dealt")) {
    must(hash(body.deal) === hash(deal(first.pack, created.setup, key)), "the deal was stacked");
  }
  const seats = checkActs(records, pins);
  must(all("sealed")[0] === seal, "it does not end with its seal: unfinished or cut short");
  const { signature, ...body } = seal.body;
  must(signature, "the seal is unsigned");
  must(body.key === (pinned ?? body.key), `the seal is signed by another key, ${body.key}`);
  must(isSigned(body.key, signature, { ...seal, body }), "the signature is wrong");
  const game = `game ${seal.game}, ${records.length} records, ${created.deal} deal`;
  return [`${game}, sealed by ${body.key}`, ...seats].join("\n  ");
}

try {
  const [file, ...keys] = process.argv.slice(2);
  const [pinned, ...spare] = keys.filter((key) => !key.includes("="));
  const usage = "usage: node check-log.mjs GAME.jsonl [PUBLIC_KEY] [ID=KEY | NAME=KEY ...]";
  must(file && !spare.length, usage);
  const pins = new Map();
  for (const [, name, key] of keys.map((key) => key.match(/^(.*)=(.*)$/s)).filter(Boolean)) {
    pins.set(name, [...(pins.get(name) ?? []), key]);
  }
  console.log(`passed: ${check(readFileSync(file, "utf8"), pinned, pins)}`);
} catch (error) {
  console.error(`FAILED: ${error.message}`);
  process.exitCode = 1;
}
