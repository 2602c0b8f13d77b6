"""The stored logs, and the tools of someone who would change them."""

import hashlib
import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from littletown.services.audit.keys import Key
from littletown.services.files.exports import read_export
from tests.games import DATA

LOGS = DATA / "logs"
STORED = sorted(path.stem for path in LOGS.glob("*.jsonl"))
KEY, ADA, ADAS_PHONE, BO, BOS_SPARE = (
    Key(Ed25519PrivateKey.from_private_bytes(bytes(range(n, n + 32)))) for n in range(0, 160, 32)
)
"""`KEY` sealed the stored logs, and the others signed for their players."""


def stored(name):
    return (LOGS / f"{name}.jsonl").read_bytes()


def stored_log(name):
    return read_export(stored(name))


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def hash_of(value):
    return hashlib.sha256(canonical(value)).hexdigest()


def opened(name):
    """A stored log's pack line and records, as values to edit."""
    pack, *records = map(json.loads, stored(name).splitlines())
    return pack, records


def saved(pack, records):
    return b"".join(canonical(value) + b"\n" for value in (pack, *records))


def forged(pack, records, key=KEY):
    """Saved with every number and hash made anew, and the seal signed with the real key."""
    pack["hash"] = hash_of(pack["pack"])
    prev = "0" * 64
    for seq, record in enumerate(records):
        record.update(seq=seq, prev=prev)
        body = record["body"]
        if body["kind"] == "sealed":
            body.pop("signature", None)
            body["key"] = key.public
            body["signature"] = key.sign(canonical(record))
        prev = hash_of(record)
    return saved(pack, records)


def first(records, kind, actor=""):
    return next(r for r in records if r["body"]["kind"] == kind and r["actor"].startswith(actor))


def receipt_for(name, seq, key=KEY):
    record = opened(name)[1][seq]
    return key.receipt(record["game"], seq, hash_of(record))
