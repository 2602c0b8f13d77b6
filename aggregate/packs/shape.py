"""Checks a pack's keys and values against the stored form, in words that its owner can act on."""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct, inspect

from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.merge import CARD_SETS, SECTIONS, Table, sections
from littletown.aggregate.packs.model import Amounts, Artisans, Pack
from littletown.events.errors import did_you_mean, quoted
from littletown.events.goods import listed

_ROWS = inspect.VarTupleType(inspect.StrType())
_IN_WORDS = {"vp": "points", "options": "effect"}
_OF_THE_FILE = ("extends", "automatic_tags")
_IN_THE_NAME = ("id", "players")
"""A file gives these as the entry's name, not as keys in it."""


def check_shape(table: Table, below: Table, *, whole: bool) -> None:
    """Check a merged table. Only a `whole` one, which nothing extends, must have every setting."""
    _known_keys((), table, [*_fields(Pack), *_OF_THE_FILE])
    for key, value in table.items():
        if key in CARD_SETS:
            _struct((key,), value | {"cards": []}, Artisans)
        elif (key,) not in SECTIONS:
            _value((key,), value, _fields(Pack)[key].type)
    inherited = dict(sections(below))
    for section, entries in sections(table):
        for id, entry in entries.items():
            _entry(section, id, entry, inherited.get(section, {}))
    for key, field in _fields(Pack).items():
        if whole and field.required and key not in table and key != "objectives":
            cause = 'it is missing; give it, or start the file with `extends = "artisans"`'
            raise PackFault((key,), cause)


@cache
def _fields(form: type[Struct]) -> dict[str, inspect.Field]:
    described = inspect.type_info(form)
    assert isinstance(described, inspect.StructType)
    return {field.name: field for field in described.fields if field.name not in _IN_THE_NAME}


def _entry(section: Place, id: str, entry: object, inherited: Table) -> None:
    place, form = (*section, id), SECTIONS[section]
    if section == ("seating",) and id not in ("2", "3", "4"):
        raise PackFault(place, "seating is for 2, 3 and 4 players")
    if form is None:
        _value(place, entry, _ROWS)
    else:
        _struct(place, entry, form, others=() if id in inherited else inherited)


def _struct(place: Place, value: object, form: type[Struct], others: Iterable[str] = ()) -> None:
    """`others` are the entries that this one may have been meant to change."""
    if not isinstance(value, dict):
        example = ", such as { wood = 2 }" if form is Amounts else ""
        raise PackFault(place, f"it must be a table{example}, not {_shown(value)}")
    fields = _fields(form)
    _known_keys(place, value, list(fields), "resource" if form is Amounts else "key")
    for key, inner in value.items():
        _value((*place, key), inner, fields[key].type)
    if missing := [key for key, field in fields.items() if field.required and key not in value]:
        raise PackFault(
            place, f"it has no {listed(missing, 'or')}{did_you_mean(place[-1], others)}"
        )


def _known_keys(place: Place, table: Table, known: list[str], noun: str = "key") -> None:
    in_words = [word for key, word in _IN_WORDS.items() if key in known and noun == "key"]
    for key in table:
        if key in known:
            continue
        if key == "name" and len(place) > 1:
            hint = "; only a card has one, and other entries go by their ids"
        elif place and (key in _fields(Pack) or key in _OF_THE_FILE):
            hint = f"; `{key}` belongs at the top of the file, above the first [section]"
        else:
            hint = (
                did_you_mean(key, [*known, *in_words], cutoff=0.6) or f"; there are {listed(known)}"
            )
        raise PackFault(place, f"unknown {noun} {quoted(key)}{hint}")


def _value(place: Place, value: object, wanted: inspect.Type) -> None:
    def require(holds: bool, what: str, hint: str = "") -> None:
        if not holds:
            raise PackFault(place, f"it must be {what}, not {_shown(value)}{hint}")

    match wanted:
        case inspect.UnionType(types=types):
            _value(place, value, next(t for t in types if not isinstance(t, inspect.NoneType)))
        case inspect.StructType(cls=form):
            _struct(place, value, form)
        case inspect.IntType(ge=int(least), le=int(most)):
            negative = "; it can't be negative" if isinstance(value, int) and value < 0 else ""
            fits = type(value) is int and least <= value <= most
            require(fits, f"a whole number from {least} to {most}", negative)
        case inspect.BoolType():
            require(isinstance(value, bool), "true or false")
        case inspect.StrType():
            require(isinstance(value, str), "text in quotes")
        case inspect.LiteralType(values=values):
            words = [str(word) for word in values]
            hint = did_you_mean(value, words) if isinstance(value, str) else ""
            require(value in words, listed(words, "or"), "" if value in words else hint)
        case inspect.VarTupleType(item_type=item):
            require(isinstance(value, list), "a list in [ ]")
            assert isinstance(value, list)
            for number, inner in enumerate(value, 1):
                _value((*place, str(number)), inner, item)
        case inspect.DictType(value_type=item):
            require(isinstance(value, dict), "a table in { }")
            assert isinstance(value, dict)
            for key, inner in value.items():
                _value((*place, key), inner, item)
        case _:
            raise NotImplementedError(wanted)


def _shown(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int() if abs(value) >= 10**20:
            return "a number this long"
        case str():
            return f"the text {quoted(value)}"
        case list():
            return "a list"
        case dict():
            return "a table"
    return str(value)
