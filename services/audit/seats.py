"""Whose word each seat's acts are, and the keys that the auditor pins for the players."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from littletown.aggregate.game.table import AddedKey, Table
from littletown.events.errors import InvalidInput, quoted
from littletown.events.records import PLAYER, Forked, Record, is_game_id
from littletown.events.text import name_key
from littletown.services.audit.keys import read_public_keys
from littletown.services.audit.report import Mismatch, SeatReport

Pins = Mapping[str, str | Iterable[str]]
"""A public key, or several, for each player's id or seat's name."""


def read_pins(given: Iterable[str]) -> dict[str, list[str]]:
    """Each is `ID=KEY` or `NAME=KEY`. The key may be a file of keys, and a name may hold `=`."""
    pins: dict[str, list[str]] = {}
    for text in given:
        name, _, key = text.rpartition("=")
        if not name.strip() or not key.strip():
            cause = f"--player takes ID=KEY or NAME=KEY, not {quoted(text, 120)}"
            raise InvalidInput("bad-key", cause)
        pins.setdefault(name.strip(), []).extend(read_public_keys(key))
    return pins


def by_name_key(pins: Pins) -> dict[str, set[str]]:
    """A pin is for a name in any case or spacing."""
    found: dict[str, set[str]] = {}
    for name, keys in pins.items():
        each = [keys] if isinstance(keys, str) else keys
        found.setdefault(name_key(name), set()).update(key.strip().lower() for key in each)
    return found


def pin_labels(name: str, player: str | None) -> list[str]:
    """What a pin may call this seat. An id is never a name, since anyone can name a seat so."""
    key = name_key(name)
    return [label for label in (player, None if is_game_id(key) else key) if label]


def seats_of(
    table: Table,
    records: Sequence[Record],
    added: Sequence[AddedKey],
    pins: Mapping[str, Collection[str]],
) -> tuple[SeatReport, ...]:
    """`records` have passed their audit. It raises at the first act that a pin does not cover."""
    names = table.created.setup.players
    pinned = _check_pins(table, records, pins) if pins else set()
    actors = [record.actor for record in records]
    may_be_signed = records if table.format > 1 else ()
    signatures = [(r.actor, r.signature.key) for r in may_be_signed if r.signature is not None]
    seats = []
    for name in names:
        keys = [key for actor, key in signatures if actor == PLAYER + name]
        seats.append(
            SeatReport(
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


def _check_pins(
    table: Table, records: Sequence[Record], pins: Mapping[str, Collection[str]]
) -> set[str]:
    """Returns the seats that a pin binds throughout. A fork may give a seat to another player."""
    trusted = {label: set(keys) for label, keys in pins.items()}

    def bound_under(players: Mapping[str, str]) -> dict[str, list[set[str]]]:
        return {
            name: [trusted[each] for each in pin_labels(name, players.get(name)) if each in trusted]
            for name in table.created.setup.players
        }

    bound = bound_under(table.created.players)
    pinned = set(filter(bound.get, bound))
    for record in records:
        if type(record.body) is Forked:
            bound = bound_under(record.body.players)
            pinned = set(filter(bound.get, pinned))
        elif record.actor.startswith(PLAYER):
            for keys in bound[record.actor.removeprefix(PLAYER)]:
                _check_pin(record, keys)
    return pinned


def _check_pin(record: Record, trusted: set[str]) -> None:
    """`trusted` starts as the pinned keys, and gains those that they vouch for."""
    name, signature = record.actor.removeprefix(PLAYER), record.signature
    for voucher in signature.vouchers if signature else ():
        if voucher.by in trusted:
            trusted.add(voucher.key)
    if signature is None or signature.key not in trusted:
        code, cause = (
            ("wrong-player-key", f"it is signed by a key that you didn't pin for {name}")
            if signature
            else ("unsigned-act", f"it is unsigned, and you pinned a key for {name}")
        )
        found = signature.key if signature else "no key"
        raise Mismatch(record.seq, code, cause, " or ".join(sorted(trusted)), found)
