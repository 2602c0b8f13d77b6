"""What `extends` means: how one file's tables are laid over another's."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.model import Artisans, Building, Card, Objective, TableSize
from littletown.events.errors import did_you_mean
from littletown.events.records import Variant

Table = dict[str, Any]

CARD_SETS: tuple[Variant, ...] = ("standard", "advanced")
SECTIONS: dict[Place, type[Struct] | None] = {
    ("seating",): TableSize,
    ("boards",): None,
    ("buildings",): Building,
    ("objectives",): Objective,
    ("standard", "cards"): Card,
    ("advanced", "cards"): Card,
}
"""The tables of entries, and what each entry is. A board is only its rows."""

_FLAGS = ("starter", "expansion", "stand_in")
_PRINTED = frozenset(
    ["cost", "vp", "effect", "options", "round_end", "game_end", "visit", "at_least", "at_most"]
)
"""What an owner reads off a tile or a card. The rest is bookkeeping."""


def merged(below: Table, above: Table) -> Table:
    """A new table: `below` with the changes that `above` states. Neither is altered."""
    table = dict(below)
    for key, value in above.items():
        if (key,) in SECTIONS:
            table[key] = _section((key,), below.get(key, {}), value)
        elif key in CARD_SETS and value is False:
            table.pop(key, None)
        elif key in CARD_SETS:
            table[key] = _card_set(key, below.get(key, {}), value)
        else:
            table[key] = value
    is_the_expansion = bool(below) and _has_cards(table) and not _has_cards(below)
    for section in ("buildings", "objectives"):
        for id in above.get(section, {}).keys() - below.get(section, {}).keys():
            entry = table[section][id]
            if is_the_expansion or entry.get("measure") == "artisans":
                entry.setdefault("expansion", True)
    return table


def sections(table: Table) -> Iterator[tuple[Place, Table]]:
    """The tables of entries that a merged table has."""
    for place in SECTIONS:
        holder = table.get(place[0], {}) if len(place) > 1 else table
        if place[-1] in holder:
            yield place, holder[place[-1]]


def as_stored(table: Table) -> Table:
    """A merged table in the shape of `Pack`, where entries are lists and carry their ids."""
    stored: Table = {"objectives": [], **table}
    stored |= {key: {**table[key]} for key in CARD_SETS if key in table}
    for place, entries in sections(table):
        holder: Any = stored[place[0]] if len(place) > 1 else stored
        if place == ("seating",):
            holder["seating"] = [{"players": int(n), **entries[n]} for n in sorted(entries)]
        elif place == ("boards",):
            holder["boards"] = [{"id": id, "rows": rows} for id, rows in entries.items()]
        else:
            holder[place[-1]] = [{"id": id, **entry} for id, entry in entries.items()]
    return stored


def _has_cards(table: Table) -> bool:
    return any(key in table for key in CARD_SETS)


def _card_set(name: str, below: Table, above: object) -> Table:
    changes = _table((name,), above)
    cards = _section((name, "cards"), below.get("cards", {}), changes.get("cards", {}))
    return _entry(Artisans, below, changes) | {"cards": cards}


def _section(place: Place, below: Table, above: object) -> Table:
    entries = dict(below)
    form = SECTIONS[place]
    for id, change in _table(place, above).items():
        if change is False:
            if id not in below:
                cause = f"there is no such entry to remove{did_you_mean(id, below)}"
                raise PackFault((*place, id), cause)
            del entries[id]
        elif form is None:
            entries[id] = change
        else:
            entries[id] = _entry(form, below.get(id, {}), _table((*place, id), change))
    return entries


def _entry(form: type[Struct], below: Table, above: Table) -> Table:
    entry = below | above
    for key, value in above.items():
        # A misspelt key stays, to be refused with the others.
        if value is False and key in form.__struct_fields__ and key not in _FLAGS:
            del entry[key]
    if "stand_in" not in above and below.keys() & _PRINTED <= above.keys():
        entry.pop("stand_in", None)
    return entry


def _table(place: Place, value: object) -> Table:
    if not isinstance(value, dict):
        raise PackFault(place, "it must be a table of keys and values")
    return value
