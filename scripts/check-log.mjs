#!/usr/bin/env node
// Checks an export's chain, commitment, deal and seal by docs/format.md alone. It knows no rules,
// so it does not check the moves. Usage: node check-log.mjs GAME.jsonl [PUBLIC_KEY]
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";

const sha256 = (text) => createHash("sha256").update(text, "utf8").digest("hex");
const hash = (value) => sha256(canonical(value));
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
function must(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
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

function check(text, pinned) {
  const lines = text.trimEnd().split(/\r?\n/);
  const [first, ...records] = lines.map((line, index) => {
    must(canonical(JSON.parse(line)) === line, `line ${index + 1} is not canonical`);
    return JSON.parse(line);
  });
  const [created, seal] = [records[0].body, records.at(-1)];
  const all = (kind) => records.filter((record) => record.body.kind === kind);
  must(first.format === 1 && created.format === 1, "it is not format 1");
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
  must(all("sealed")[0] === seal, "it does not end with its seal: unfinished or cut short");
  const { signature, ...body } = seal.body;
  must(signature, "the seal is unsigned");
  must(body.key === (pinned ?? body.key), `the seal is signed by another key, ${body.key}`);
  const x = Buffer.from(body.key, "hex").toString("base64url");
  const signer = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const signed = Buffer.from(canonical({ ...seal, body }));
  must(verify(null, signed, signer, Buffer.from(signature, "hex")), "the signature is wrong");
  return `game ${seal.game}, ${records.length} records, ${created.deal} deal, sealed by ${body.key}`;
}

try {
  must(process.argv[2], "usage: node check-log.mjs GAME.jsonl [PUBLIC_KEY]");
  console.log(`passed: ${check(readFileSync(process.argv[2], "utf8"), process.argv[3])}`);
} catch (error) {
  console.error(`FAILED: ${error.message}`);
  process.exitCode = 1;
}
