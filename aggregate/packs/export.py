"""Writes a pack as TOML for its owner to edit: a legend, then a short block for each entry."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

import msgspec

from littletown.aggregate.packs import words
from littletown.aggregate.packs.fault import PackFault
from littletown.aggregate.packs.goals import describe_objective
from littletown.aggregate.packs.layers import (
    BUILT_IN,
    FOLDER,
    builtin_layers,
    builtin_pack,
    builtin_text,
)
from littletown.aggregate.packs.merge import CARD_SETS, Table
from littletown.aggregate.packs.model import Building, Card, Objective, Pack
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.packs.tags import automatic_tags

_WORDED: dict[str, tuple[str, Callable[[Any], str]]] = {
    "cost": ("cost", words.amounts_text),
    "effect": ("effect", words.effect_text),
    "options": ("effect", words.options_text),
    "round_end": ("round_end", words.bonus_text),
    "game_end": ("game_end", words.bonus_text),
}


def pack_text(pack: Pack) -> str:
    """Text that reads back with the same hash. Only `artisans` extends; others stand alone."""
    blocks = [(FOLDER / "legend.toml").read_text(encoding="utf-8")]
    remarks, extends = "", None
    if name := builtin_name(pack):
        lines = builtin_text(name).splitlines(keepends=True)
        remarks = "".join(takewhile(lambda line: line.startswith("#"), lines))
        extends = builtin_layers(name)[-1].extends
    settings = {k: v for k, v in _table(pack).items() if not isinstance(v, list | dict)}
    if extends:
        settings = {"name": pack.name, "extends": extends}
    blocks.append(remarks + _lines(settings | {"automatic_tags": True}))
    if not extends:
        seating = {row.pop("players"): row for row in map(_table, pack.seating)}
        blocks.append(f"[seating]\n{_lines(seating)}")
        blocks.append("[boards]\n" + "".join(_board(each.id, each.rows) for each in pack.boards))
    return "\n".join([*blocks, *_entries(pack, builtin_pack(extends) if extends else None)])


def builtin_name(pack: Pack) -> str | None:
    """The built-in pack with this very content, whatever file it was read from."""
    return (
        pack.name if pack.name in BUILT_IN and builtin_pack(pack.name).hash == pack.hash else None
    )


def _board(id: str, rows: tuple[str, ...]) -> str:
    return f"{id} = [\n" + "".join(f"  {_value(row)},\n" for row in rows) + "]\n"


def _entries(pack: Pack, extended: Pack | None) -> Iterator[str]:
    inherited = (*extended.buildings, *extended.objectives) if extended else ()
    entries: list[Building | Objective] = [*pack.buildings, *pack.objectives]
    for entry in entries:
        if entry in inherited:
            continue
        table = _table(entry)
        if extended:
            del table["expansion"]
        if isinstance(entry, Objective):
            # Read back, an objective about artisans is the expansion's unless it says otherwise.
            if entry.measure == "artisans" and not entry.expansion:
                table["expansion"] = False
            yield _block("objectives", entry, table, describe_objective(entry))
        else:
            table.pop("tags", None)
            own = {} if entry.tags == automatic_tags(entry) else {"tags": entry.tags}
            yield _block("buildings", entry, table | own)
    for variant in CARD_SETS:
        if artisans := pack.artisans(variant):
            if artisans.cycle_price:
                yield f"[{variant}]\ncycle_price = {artisans.cycle_price}\n"
            names = card_names(pack, variant)
            for card in artisans.cards:
                remark = "" if card.name else names[card.id]
                yield _block(f"{variant}.cards", card, _table(card), remark)


def _block(section: str, entry: Building | Objective | Card, table: Table, remark: str = "") -> str:
    del table["id"]
    keys = sorted(table, key=lambda key: key != "name")
    lines = _lines(dict(_in_words(key, table[key]) for key in keys))
    return f"[{section}.{entry.id}]{f'  # {remark}' if remark else ''}\n{lines}"


def _in_words(key: str, value: object) -> tuple[str, object]:
    """A value stays a table if words would read back as another, as for `pay = {}`."""
    if key in _WORDED:
        label, write = _WORDED[key]
        entry = {label: write(value)}
        with suppress(PackFault):
            words.read_entry((CARD_SETS[0] if key == "options" else "buildings",), entry)
            if entry == {key: value}:
                return label, write(value)
    return "points" if key == "vp" else key, value


def _table(value: msgspec.Struct) -> Table:
    table: Table = msgspec.json.decode(msgspec.json.encode(value))
    return table


def _lines(table: dict[Any, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in table.items())


def _value(value: object) -> str:
    """Every key of a checked pack is a bare one, and its texts are escaped as in JSON."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {_value(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return msgspec.json.encode(value).decode()
