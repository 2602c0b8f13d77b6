"""Reads packs from TOML."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from littletown.aggregate.pack import Pack
from littletown.events.records import Variant

FOLDER = Path(__file__).parent / "packs"


def default_pack(variant: Variant) -> Pack:
    return builtin_pack("base" if variant == "base" else "artisans")


@cache
def builtin_pack(name: str) -> Pack:
    table = _table(name)

    def entries(by_id: dict[str, Any]) -> list[Any]:
        return [{"id": id, **entry} for id, entry in by_id.items()]

    table["seating"] = [{"players": int(n), **row} for n, row in table["seating"].items()]
    table["boards"] = [{"id": id, "rows": rows} for id, rows in table["boards"].items()]
    for section in ("buildings", "objectives"):
        table[section] = entries(table[section])
    for section in ("standard", "advanced"):
        if section in table:
            table[section]["cards"] = entries(table[section]["cards"])
    return msgspec.convert(table, Pack)


def _table(name: str) -> dict[str, Any]:
    table: dict[str, Any] = msgspec.toml.decode((FOLDER / f"{name}.toml").read_bytes())
    if "extends" not in table:
        return table
    parent = _table(table.pop("extends"))
    for section in ("buildings", "objectives"):
        added = {id: {**entry, "expansion": True} for id, entry in table[section].items()}
        table[section] = parent[section] | added
    return parent | table
