"""Whose word each seat's acts are, and the keys that the auditor pins for the players."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from littletown.aggregate.game.table import AddedKey, Table
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import PLAYER, Record
from littletown.events.text import name_key
from littletown.services.audit.keys import read_public_keys
from littletown.services.audit.report import Mismatch, Seat

Pins = Mapping[str, str | Iterable[str]]
"""A public key, or several, for each name."""


def read_pins(given: Iterable[str]) -> dict[str, list[str]]:
    """Each is `NAME=KEY`, where the key may be a file of keys. A name may hold `=` itself."""
    pins: dict[str, list[str]] = {}
    for text in given:
        name, _, key = text.rpartition("=")
        if not name.strip() or not key.strip():
            raise InvalidInput("bad-key", f"--player takes NAME=KEY, not {quoted(text, 120)}")
        pins.setdefault(name.strip(), []).extend(read_public_keys(key))
    return pins


def by_name_key(pins: Pins) -> dict[str, set[str]]:
    """A pin is for a name in any case or spacing."""
    found: dict[str, set[str]] = {}
    for name, keys in pins.items():
        each = [keys] if isinstance(keys, str) else keys
        found.setdefault(name_key(name), set()).update(key.strip().lower() for key in each)
    return found


def seats_of(
    table: Table,
    records: Sequence[Record],
    added: Sequence[AddedKey],
    pins: Mapping[str, Collection[str]],
) -> tuple[Seat, ...]:
    """`records` have passed their audit. It raises at the first act that a pin does not cover."""
    names = table.created.setup.players
    pinned = {name: set(pins[key]) for name in names if pins and (key := name_key(name)) in pins}
    if pinned:
        _check_pins(records, pinned)
    actors = [record.actor for record in records]
    may_be_signed = records if table.format > 1 else ()
    signatures = [(r.actor, r.signature.key) for r in may_be_signed if r.signature is not None]
    seats = []
    for name in names:
        keys = [key for actor, key in signatures if actor == PLAYER + name]
        seats.append(
            Seat(
                name=name,
                player=table.players.get(name),
                acts=actors.count(PLAYER + name),
                signed_acts=len(keys),
                keys=tuple(dict.fromkeys(keys)),
                added_keys=tuple(each.key for each in added if each.name == name),
                pinned=name in pinned,
            )
        )
    return tuple(seats)


def _check_pins(records: Sequence[Record], trusted: dict[str, set[str]]) -> None:
    """`trusted` starts as each seat's pinned keys, and gains those that they vouch for."""
    for record in records:
        name, signature = record.actor.removeprefix(PLAYER), record.signature
        if name == record.actor or (keys := trusted.get(name)) is None:
            continue
        for voucher in signature.vouchers if signature else ():
            if voucher.by in keys:
                keys.add(voucher.key)
        if signature is None or signature.key not in keys:
            code, cause = (
                ("wrong-player-key", f"it is signed by a key that you didn't pin for {name}")
                if signature
                else ("unsigned-act", f"it is unsigned, and you pinned a key for {name}")
            )
            found = signature.key if signature else "no key"
            raise Mismatch(record.seq, code, cause, " or ".join(sorted(keys)), found)
