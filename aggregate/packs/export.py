"""Writes a pack as TOML for its owner to edit, with a legend of every key at the top."""

from typing import Any

import msgspec

from littletown.aggregate.packs.layers import BUILT_IN, FOLDER, builtin_pack, builtin_text
from littletown.aggregate.packs.model import Pack


def pack_text(pack: Pack) -> str:
    """Text that reads back as this pack, with the same hash. A built-in one keeps its comments."""
    legend = (FOLDER / "legend.toml").read_text(encoding="utf-8")
    name = builtin_name(pack)
    return f"{legend}\n{builtin_text(name) if name else _standing_alone(pack)}"


def builtin_name(pack: Pack) -> str | None:
    """The built-in pack with this very content, whatever file it was read from."""
    return (
        pack.name if pack.name in BUILT_IN and builtin_pack(pack.name).hash == pack.hash else None
    )


def _standing_alone(pack: Pack) -> str:
    table: dict[str, Any] = msgspec.to_builtins(pack)
    sections = {
        "seating": {row.pop("players"): row for row in table.pop("seating")},
        "boards": {board["id"]: board["rows"] for board in table.pop("boards")},
        "buildings": _by_id(table.pop("buildings")),
        "objectives": _by_id(table.pop("objectives")),
    }
    for name in ("standard", "advanced"):
        if name in table:
            sections[name] = table.pop(name)
            sections[f"{name}.cards"] = _by_id(sections[name].pop("cards"))
    blocks = (f"\n[{name}]\n{_lines(entries)}" for name, entries in sections.items() if entries)
    return _lines(table) + "".join(blocks)


def _by_id(entries: list[dict[str, Any]]) -> dict[str, Any]:
    for entry in entries:
        # Read back, an objective about artisans that says nothing is taken to be the expansion's.
        if entry.get("measure") == "artisans":
            entry.setdefault("expansion", False)
    return {entry.pop("id"): entry for entry in entries}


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
