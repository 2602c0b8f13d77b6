"""Costs and effects in the words of a pack's file, such as `pay 1 fish, gain 3 coins`."""

import re
from collections.abc import Callable
from typing import Any

from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.merge import CARD_SETS, Table
from littletown.events.errors import did_you_mean, quoted
from littletown.events.goods import RESOURCES, counted, listed

PER = {
    "adjacent_worker": "adjacent worker",
    "adjacent_own_building": "own adjacent building",
    "adjacent_empty_cell": "adjacent empty cell",
    "artisan": "artisan",
    "gather_artisan": "Gather artisan",
    "build_artisan": "Build artisan",
    "commonest_cube": "cube of your commonest kind",
}
AGAIN = "use a space again"

_VERBS = {"pay": "pay", "save": "discount", "gain": "gain"}
_NOUNS = {"coins": "coin", "vp": "point"}
_KINDS = {
    **{kind: kind for kind in (*RESOURCES, "any", "cube1", "cube2", "vp")},
    **{"coin": "coins", "point": "vp", "resource": "any", "any resource": "any"},
}
_AMOUNT = re.compile(r"(?:([0-9]{1,9}) ?x? ?)?(\D+[12]?)")
_TIMES = re.compile(r"up to ([0-9]{1,9}) times")
_LONGEST = 1000


def from_words(table: Table) -> None:
    """Rewrites one file's entries in place: what they say in words becomes keys and tables."""
    sections: list[Place] = [("buildings",), ("objectives",), *((s, "cards") for s in CARD_SETS)]
    for section in sections:
        entries: Any = table
        for key in section:
            entries = entries.get(key) if isinstance(entries, dict) else None
        for id, entry in entries.items() if isinstance(entries, dict) else ():
            if isinstance(entry, dict):
                read_entry((*section, id), entry)


def read_entry(place: Place, entry: Table) -> None:
    def rename(old: str, new: str, value: object) -> None:
        if old != new and new in entry:
            raise PackFault(place, f"it has both `{old}` and `{new}`; keep one")
        del entry[old]
        entry[new] = value

    readers: dict[str, tuple[str, Callable[[Place, str], object]]] = {
        "cost": ("cost", read_amounts),
        "effect": ("options", read_options) if place[0] in CARD_SETS else ("effect", read_effect),
        "round_end": ("round_end", read_bonus),
        "game_end": ("game_end", read_bonus),
    }
    for key, (stored, read) in readers.items():
        if isinstance(text := entry.get(key), str):
            if len(text) > _LONGEST:
                raise PackFault((*place, key), f"it has more than {_LONGEST:,} characters")
            rename(key, stored, read((*place, key), " ".join(text.lower().split()).rstrip(".")))
    if "points" in entry:
        rename("points", "vp", entry["points"])


def read_amounts(place: Place, text: str) -> Table:
    amounts: Table = {}
    for part in [] if text in ("free", "nothing") else _parts(text):
        _add(place, amounts, part)
    return amounts


def read_options(place: Place, text: str) -> list[Table]:
    options = re.split(r"[,;]? or ", text)
    if len(options) > 1 and not all(re.match("pay|save|gain|use", each) for each in options):
        cause = 'start each option with pay, gain or save: "gain 1 wood or gain 1 stone"'
        raise PackFault(place, cause)
    return [read_effect(place, option) for option in options]


def read_effect(place: Place, text: str) -> Table:
    if text == AGAIN:
        return {"again": True}
    if " or " in text:
        raise PackFault(place, "only a card can have options with `or`")
    before, *after = re.split("→|->", text, maxsplit=1)
    if after:
        text = f"pay {before.removeprefix('pay ')}, gain {after[0].strip().removeprefix('gain ')}"
    option: Table = {}
    amounts = None
    for part in _parts(re.sub(r"(?: to)? (?=(?:pay|save|gain|up to) )", ", ", text)):
        verb, _, rest = part.partition(" ")
        if times := _TIMES.fullmatch(part):
            option["times"] = int(times[1])
        elif verb in _VERBS:
            amounts = option.setdefault(_VERBS[verb], {})
            _add(place, amounts, rest)
        elif amounts is None:
            hint = did_you_mean(verb, _VERBS) or ', as in "pay 1 fish, gain 3 coins"'
            raise PackFault(place, f"{quoted(part)} must start with pay, gain or save{hint}")
        else:
            _add(place, amounts, part)
    return option


def read_bonus(place: Place, text: str) -> Table:
    found = re.fullmatch(r"([0-9]{1,9}) ?(?:points?|vp) (?:per|for each) (.+)", text)
    if not found:
        raise PackFault(place, f'write it as "2 points per artisan", not {quoted(text)}')
    for per, words in PER.items():
        if found[2] in (per, words.lower()):
            return {"per": per, "vp": int(found[1])}
    known = listed(PER.values(), "or")
    raise PackFault(place, f"points are per {known}, not {quoted(found[2])}")


def _parts(text: str) -> list[str]:
    """Split at commas and the like, and before each number: `2 wood 1 stone` is two parts."""
    parts = re.split(r"[,;+&]|\band\b|(?<=[a-z])(?<!pay)(?<!save)(?<!gain)(?<!to) (?=[0-9])", text)
    return [part.strip() for part in parts if part.strip()] or [""]


def _add(place: Place, amounts: Table, part: str) -> None:
    found = _AMOUNT.fullmatch(part)
    word = found[2] if found else part
    kind = _KINDS.get(word) or _KINDS.get(word.removesuffix("s"))
    if not (found and kind):
        hint = did_you_mean(word, _KINDS, cutoff=0.6) or '; write amounts as in "2 wood, 1 coin"'
        raise PackFault(place, f"{quoted(part)} is no amount{hint}")
    amounts[kind] = amounts.get(kind, 0) + int(found[1] or 1)


def amounts_text(amounts: Table) -> str:
    parts = (counted(n, _NOUNS[k]) if k in _NOUNS else f"{n} {k}" for k, n in amounts.items())
    return ", ".join(parts) or "free"


def effect_text(option: Table) -> str:
    if option.get("again"):
        return AGAIN
    parts = [f"{verb} {amounts_text(option[key])}" for verb, key in _VERBS.items() if key in option]
    return ", ".join([*parts, *([f"up to {option['times']} times"] if "times" in option else [])])


def options_text(options: list[Table]) -> str:
    return " or ".join(map(effect_text, options))


def bonus_text(bonus: Table) -> str:
    return f"{counted(bonus['vp'], 'point')} per {PER[bonus['per']]}"
