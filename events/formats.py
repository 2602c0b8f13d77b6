"""The formats of stored logs. docs/format.md has the contract, under Versions.

A log is format 1 until its first record that needs more, and that record says so in `format`. A
new format is one more entry in `records.GAME_FORMATS` or `tournament.TOURNAMENT_FORMATS`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from littletown.events.errors import DamagedLog, NewerFormat

R = TypeVar("R", bound=Any)
"""A game's record or a tournament's."""


class Format(NamedTuple):
    """What a format adds. `fields` are of the record or of a body, and each has a default."""

    kinds: tuple[type, ...] = ()
    fields: tuple[tuple[type, str], ...] = ()
    actors: tuple[str, ...] = ()


def with_format(formats: Mapping[int, Format], record: R, current: int) -> R:
    """`record`, stating its format if it needs more than the log's `current`, which starts at 0."""
    needed = _needed(formats, record, current)
    if needed == current:
        return record
    if current:
        return replace(record, format=needed)
    return replace(record, body=replace(record.body, format=needed))


def format_after(formats: Mapping[int, Format], record: Any, current: int) -> int:
    """The log's format once it holds `record`. Raises unless the record states it rightly."""
    if record.format is None and current == len(formats):
        return current
    stated = record.format if current else record.body.format
    if stated is not None:
        check_version("format", stated, len(formats))
    needed = _needed(formats, record, current)
    twice = not current and record.format is not None
    if twice or stated != (None if needed == current else needed):
        should = "no format" if needed == current else f"format {needed}, once"
        raise DamagedLog("wrong-format", f"it should state {should}")
    return needed


def check_version(what: str, found: object, newest: int) -> None:
    """Versions count from 1, and every one up to `newest` is known."""
    if type(found) is not int:
        raise DamagedLog("bad-version", f"its {what} version is not a whole number")
    if found > newest:
        raise newer(f"{what} version {found}, and this one reads up to {newest}")
    if found < 1:
        raise DamagedLog("bad-version", f"there is no {what} version {found}")


def newer(what: str) -> NewerFormat:
    return NewerFormat("newer-format", f"it was written by a newer littletown: it has {what}")


def _needed(formats: Mapping[int, Format], record: Any, current: int) -> int:
    for version in range(len(formats), max(current, 1), -1):
        if type(record.body) in formats[version].kinds:
            return version
        if formats[version].actors and record.actor in formats[version].actors:
            return version
        for owner, name in formats[version].fields:
            part = record if type(record) is owner else record.body
            if type(part) is owner and getattr(part, name) != _default(owner, name):
                return version
    return current or 1


def _default(struct: Any, name: str) -> object:
    # Defaults belong to the last fields. `msgspec.structs.fields` is too slow for every record.
    names = struct.__struct_fields__
    default = struct.__struct_defaults__[names.index(name) - len(names)]
    return default.factory() if hasattr(default, "factory") else default
