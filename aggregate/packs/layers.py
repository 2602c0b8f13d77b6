"""Reads packs from TOML: one file's text, and the pack that a chain of files adds up to."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from littletown.aggregate.packs.checks import check_pack, tidy_name
from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.limits import AUTHORED
from littletown.aggregate.packs.merge import Table, as_stored, merged
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.tags import automatic_tags
from littletown.aggregate.packs.words import from_words
from littletown.events import limits
from littletown.events.errors import InvalidInput, NotFound, did_you_mean, quoted
from littletown.events.records import Variant

FOLDER = Path(__file__).parent
BUILT_IN = ("base", "artisans")

# A closing quote is optional, so that an unclosed one is passed once and not searched again.
_STRING_OR_COMMENT = (
    r'''(?s)"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+"""
)
_ODD_SPACES = {0xA0: " ", 0x2007: " ", 0x202F: " ", 0x3000: " ", 0x200B: "", 0xFEFF: ""}


class Layer(NamedTuple):
    """One file of a pack. `source` is what a message calls it."""

    source: str
    extends: str | None
    table: Table
    built_in: bool = False
    automatic_tags: bool = False


def default_pack(variant: Variant) -> Pack:
    return builtin_pack("base" if variant == "base" else "artisans")


@cache
def builtin_pack(name: str) -> Pack:
    """Skips `check_pack` to start faster. The tests check the built-in packs."""
    table: Table = {}
    for layer in builtin_layers(name):
        table = merged(table, layer.table)
    return msgspec.convert(as_stored(table), Pack)


def builtin_text(name: str) -> str:
    if name not in BUILT_IN:
        raise NotFound(
            "no-such-pack",
            f"the built-in packs are base and artisans, not {quoted(name)}"
            f"{did_you_mean(name, BUILT_IN)}",
        )
    return (FOLDER / f"{name}.toml").read_text(encoding="utf-8")


@cache
def builtin_layers(name: str) -> tuple[Layer, ...]:
    """A built-in pack's files, the one that extends nothing first."""
    import tomllib

    table = tomllib.loads(builtin_text(name))
    layer = Layer(name, table.pop("extends", None), table, built_in=True)
    return (*builtin_layers(layer.extends), layer) if layer.extends else (layer,)


def read_layer(text: str, source: str) -> Layer:
    """One file's text, not yet laid over what it extends."""
    try:
        table = _toml(text.translate(_ODD_SPACES))
        extends = table.pop("extends", None)
        if not table and extends is None:
            raise PackFault((), "it is empty; `littletown pack export` writes a pack to edit")
        if extends is not None and not (isinstance(extends, str) and extends.strip()):
            raise PackFault(("extends",), 'it must name one pack, as in `extends = "artisans"`')
        if not isinstance(automatic := table.pop("automatic_tags", False), bool):
            raise PackFault(("automatic_tags",), "it must be true or false")
        from_words(table)
    except PackFault as fault:
        raise _refusal(source, fault) from None
    return Layer(source, extends, table, automatic_tags=automatic)


def layered_pack(layers: Sequence[Layer]) -> Pack:
    """The checked pack that these files make, each laid over those before it."""
    from littletown.aggregate.packs.shape import check_shape

    table: Table = {}
    for layer in layers:
        try:
            below, table = table, merged(table, layer.table)
            check_shape(table, below, whole=layer is layers[-1])
        except PackFault as fault:
            raise _refusal(layer.source, fault) from None
    try:
        pack = msgspec.convert(as_stored(table) | {"name": tidy_name(table["name"])}, Pack)
        if any(layer.automatic_tags for layer in layers):
            pack = _with_automatic_tags(pack, layers)
        check_pack(pack, AUTHORED)
    except PackFault as fault:
        raise _refusal(_to_blame(layers, fault.place), fault) from None
    return pack


def _with_automatic_tags(pack: Pack, layers: Sequence[Layer]) -> Pack:
    """Tags that one of the owner's files states are kept."""
    stated = {
        id
        for layer in layers
        for id, entry in layer.table.get("buildings", {}).items()
        if entry and "tags" in entry and not layer.built_in
    }
    buildings = (
        each if each.id in stated else replace(each, tags=automatic_tags(each))
        for each in pack.buildings
    )
    return replace(pack, buildings=tuple(buildings))


def _refusal(source: str, fault: PackFault) -> InvalidInput:
    return InvalidInput("bad-pack", f"{source}: {fault}")


def _to_blame(layers: Sequence[Layer], place: Place) -> str:
    """The owner's file that says the most about this place, and the last of those."""

    def depth(layer: Layer) -> int:
        value: Any = layer.table
        for reached, key in enumerate(place):
            if not isinstance(value, dict) or key not in value:
                return reached
            value = value[key]
        return len(place)

    return max(reversed(layers), key=lambda layer: (not layer.built_in, depth(layer))).source


def _toml(text: str) -> Table:
    import tomllib

    _check_nesting(text)
    try:
        # The added newline makes tomllib give a line number for a mistake in the last line.
        return tomllib.loads(text + "\n")
    except tomllib.TOMLDecodeError as error:
        raise PackFault((), _not_toml(text, str(error))) from None
    except ValueError:
        raise PackFault((), "it has a number that is far too long") from None


def _check_nesting(text: str) -> None:
    """Before parsing: brackets make the parser recurse, and dotted keys make it quadratic."""
    brackets = dots = 0
    for sign in re.findall(r"[][{}.=,\n]", re.sub(_STRING_OR_COMMENT, "", text)):
        dots = dots + 1 if sign == "." else 0
        brackets = max(0, brackets + (sign in "[{") - (sign in "]}"))
        if brackets + dots > limits.NESTING:
            raise PackFault((), f"it is nested deeper than {limits.NESTING} levels")


def _not_toml(text: str, error: str) -> str:
    found = re.fullmatch(r"(?s)(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", error)
    cause = quoted(found[1] if found else error, 120)[1:-1]
    if not found or not found[2]:
        return f"it is not TOML, or it is cut off: {cause}"
    line = text.split("\n")[int(found[2]) - 1]
    hint = ""
    if any(quote in line for quote in "“”„‘’"):
        hint = '; write plain quotes (")'
    elif line.count("{") > line.count("}"):
        hint = "; every { must be closed on its own line"
    elif "overwrite" in cause or "twice" in cause:
        hint = "; it is there twice"
    where = f"line {found[2]}, column {found[3]}"
    return f"{where}: {quoted(line.strip())} is not TOML: {cause}{hint}"
