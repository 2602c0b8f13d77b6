"""What a player's key signs: its acts, and vouchers for other keys."""

from typing import Literal

from littletown.events.canonical import Signer, encode
from littletown.events.records import Signature, Voucher

ActKind = Literal["join", "move", "resign"]


def act_message(act: ActKind, game: str, name: str, at: int, seen: str, text: str = "") -> bytes:
    """`at` counts the moves so far. `text` is the canonical move, the nonce, or empty."""
    return encode(
        {
            "act": act,
            "at": at,
            "game": game,
            "kind": "act",
            "name": name,
            "seen": seen,
            "text": text,
        }
    )


def voucher_message(key: str) -> bytes:
    return encode({"key": key, "kind": "voucher"})


def signed(
    key: Signer, act: ActKind, game: str, name: str, at: int, seen: str, text: str = ""
) -> Signature:
    """`seen` is the hash of a record of the current position, such as a view's `head`."""
    return Signature(key.public, seen, key.sign(act_message(act, game, name, at, seen, text)))


def vouched(by: Signer, key: str) -> Voucher:
    return Voucher(key, by.public, by.sign(voucher_message(key)))
