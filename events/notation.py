"""Reads move notation, forgiving whatever has only one meaning."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from littletown.events import limits
from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.events.errors import InvalidMove, did_you_mean, quoted
from littletown.events.goods import NOTHING, RESOURCES, Goods, Resource, listed
from littletown.events.moves import (
    KINDS,
    Build,
    Cycle,
    End,
    Feed,
    Gather,
    Hire,
    Move,
    Upgrade,
    Use,
    UseCard,
)

FORMS = {
    "gather": "gather CELL [from N]",
    "use": "use CELL [pay L] [take L] [buy L]",
    "build": "build TILE CELL [from N] [card N] [option K] [less L] [buy L]",
    "card": "card N [option K] [again CELL] [pay L] [take L] [buy L]",
    "hire": "hire N [cube R] [buy L]",
    "upgrade": "upgrade N [cube R] [buy L]",
    "cycle": "cycle KIND LEVEL",
    "feed": "feed L [buy L]",
    "end": "end",
}
_CLAUSES = {verb: re.findall(r"\[(\w+)", form) for verb, form in FORMS.items()}
_RESOURCE = {spelling: r for r in RESOURCES for spelling in (r, f"{r}s")}
_LEVELS = {"1": 1, "2": 2, "3": 3, "4": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}
LIKE_A_CELL = re.compile(r"[a-z][0-9]+|[0-9]+[a-z]")
_SPLIT_CELL = re.compile(r"(?<!\S)([a-i])\s+([0-9])(?!\S)")
_JOINED_COUNT = re.compile(rf"(?<!\S)([0-9]+)(?={'|'.join(RESOURCES)})")
_DASHES = re.compile("[_\u2010-\u2015\u2212]")


class _Mistake(Exception):
    """What is wrong with the words, to be told together with the whole move."""


@lru_cache(maxsize=4096)
def parse_move(text: str) -> Move:
    """The move that `text` names, or `InvalidMove`. Whether it is legal is for the rules to say."""
    if len(text) > limits.MOVE_LENGTH:
        raise InvalidMove("invalid-move", f"a move has at most {limits.MOVE_LENGTH} characters")
    try:
        return _move(_words(text))
    except _Mistake as mistake:
        raise InvalidMove("invalid-move", f"{quoted(text)} is not a move: {mistake}") from None


def _words(text: str) -> list[str]:
    if not text.isascii():
        visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
        text = unicodedata.normalize("NFKC", visible)
    text = _SPLIT_CELL.sub(r"\1\2", _DASHES.sub("-", text.lower()))
    return _JOINED_COUNT.sub(r"\1 ", text).split()


def _move(words: list[str]) -> Move:
    if not words or words[0] not in FORMS:
        hint = did_you_mean(words[0], FORMS) if words else ""
        raise _Mistake(f"a move starts with {listed(FORMS, 'or')}{hint}")
    verb, *rest = words
    # A tile's name may hold any word, so clauses are looked for only after its cell.
    start = _end_of_tile(rest) if verb == "build" else 0
    head, clauses = _split(verb, rest[start:])
    match verb:
        case "gather":
            return Gather(_cell(verb, head), **clauses)
        case "use":
            return Use(_cell(verb, head), **clauses)
        case "build":
            return Build("-".join(rest[:start]), _cell(verb, head), **clauses)
        case "card":
            return UseCard(_number(verb, head), **clauses)
        case "hire":
            return Hire(_number(verb, head), **clauses)
        case "upgrade":
            return Upgrade(_number(verb, head), **clauses)
        case "cycle":
            return _cycle(head)
        case "feed":
            return _feed(head, clauses)
    if head:
        raise _Mistake("`end` stands alone")
    return End()


def _end_of_tile(words: list[str]) -> int:
    for index, word in enumerate(words):
        if index and LIKE_A_CELL.fullmatch(word):
            return index
        if not word.isprintable():
            raise _Mistake("it has a control character")
    raise _Mistake("name the building and then its cell, as in `build wheat-field C2`")


def _split(verb: str, words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The words before the first clause, and each clause's value under its field's name."""
    head: list[str] = []
    said: dict[str, list[str]] = {}
    current = head
    for word in words:
        if word in _CLAUSES[verb]:
            if word in said:
                raise _Mistake(f"it says `{word}` twice")
            current = said[word] = []
        elif word in _READERS:
            raise _Mistake(f"`{verb}` has no `{word}`: its form is `{FORMS[verb]}`")
        else:
            current.append(word)
    return head, {
        "worker" if word == "from" else word: _READERS[word](word, value)
        for word, value in said.items()
    }


def _one(after: str, words: list[str], what: str) -> str:
    if not words:
        raise _Mistake(f"`{after}` needs {what}")
    if len(words) > 1:
        hint = did_you_mean(words[1], _READERS, cutoff=0.6)
        raise _Mistake(f"{quoted(words[1])} has no place after {quoted(words[0])}{hint}")
    return words[0]


def _cell(after: str, words: list[str]) -> str:
    word = _one(after, words, "a cell, such as C2").upper()
    if word in CELLS:
        return word
    hint = ""
    if LIKE_A_CELL.fullmatch(word.lower()):
        column = min(word.strip("0123456789"), COLUMNS[-1])
        row = min(max(int(re.sub("[A-Z]", "", word)), 1), len(ROWS))
        hint = f"; did you mean {column}{row}?"
    raise _Mistake(f"cells run from A1 to I6, and {quoted(word)} is not one{hint}")


def _number(after: str, words: list[str]) -> int:
    word = _one(after, words, "a number")
    if not (word.isascii() and word.isdigit() and 0 < int(word) < 100):
        raise _Mistake(f"`{after}` needs a number from 1 to 99, not {quoted(word)}")
    return int(word)


def _resource(after: str, words: list[str]) -> Resource:
    word = _one(after, words, "a resource")
    if word not in _RESOURCE:
        hint = did_you_mean(word, [*RESOURCES, *_READERS])
        raise _Mistake(f"{quoted(word)} is not {listed(RESOURCES, 'or')}{hint}")
    return _RESOURCE[word]


def _resources(after: str, words: list[str]) -> Goods:
    counts = dict.fromkeys(RESOURCES, 0)
    count = 0
    for word in words:
        if word.isdigit() and not count:
            count = _number(after, [word])
        elif word not in ("and", "+") or count:
            counts[_resource(after, [word])] += count or 1
            count = 0
    if count or not any(counts.values()):
        raise _Mistake(f"`{after}` needs resources, as in `{after} 2 fish wheat`")
    return Goods(*counts.values())


def _cycle(words: list[str]) -> Cycle:
    for kind in KINDS:
        if len(words) == 2 and words[0] == kind and words[1] in _LEVELS:
            return Cycle(kind, _LEVELS[words[1]])
    raise _Mistake("name gather or build and a level from 1 to 4, as in `cycle gather 2`")


def _feed(words: list[str], clauses: dict[str, Any]) -> Feed:
    if words:
        return Feed(NOTHING if words == ["nothing"] else _resources("feed", words), **clauses)
    if clauses:
        raise _Mistake("list all the food before `buy`, as in `feed 2 fish wheat buy wheat`")
    return Feed()


_READERS: dict[str, Callable[[str, list[str]], object]] = {
    "from": _number,
    "card": _number,
    "option": _number,
    "again": _cell,
    "cube": _resource,
    "pay": _resources,
    "take": _resources,
    "less": _resources,
    "buy": _resources,
}
