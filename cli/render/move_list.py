"""Legal moves as a few patterns. Each move fits exactly one, and whatever fits one is a move."""

import re
from collections import Counter
from collections.abc import Iterable

from rich.console import Console

from littletown.cli.render.page import Line, Page, glued, terminal
from littletown.events.moves import Move

_CLAUSES = ("from", "card", "option", "again", "pay", "take", "less", "cube", "buy")
SLOTS = ("verb", "what", "where", *_CLAUSES)
_CLAUSE = re.compile(rf" ({'|'.join(_CLAUSES)}) ")
# The choices that depend on the fewest others are folded first.
_FOLDS = ("where", "take", "from", "buy", "less", "cube", "again", "pay", "option", "card", "what")
_LONG_CHOICE_WIDTH = 28

Choice = tuple[str, ...]
"""What may stand in one slot. An empty text leaves the clause out."""
Pattern = tuple[Choice, ...]


def print_moves(moves: Iterable[Move | str], console: Console | None = None) -> None:
    page, patterns = Page(console or terminal()), fold_moves(moves)
    names = _names(patterns)
    for pattern in patterns:
        said = (_said(slot, choice, names) for slot, choice in zip(SLOTS, pattern, strict=True))
        page.paragraph([span for part in said for span in part][1:], indent=2, hang=4)
    for choice, name in names.items():
        between = " | " if any(" " in each for each in choice) else " "
        among = between.join(map(glued, choice))
        page.paragraph([(name, "cyan"), (" is one of ", "dim"), (among, "")], hang=len(name) + 1)
    page.print()


def fold_moves(moves: Iterable[Move | str]) -> list[Pattern]:
    patterns = [_pattern(str(move)) for move in moves]
    for slot in map(SLOTS.index, _FOLDS):
        choices: dict[Pattern, list[str]] = {}
        for pattern in patterns:
            choices.setdefault(pattern[:slot] + pattern[slot + 1 :], []).extend(pattern[slot])
        patterns = [(*rest[:slot], tuple(choice), *rest[slot:]) for rest, choice in choices.items()]
    return patterns


def _pattern(move: str) -> Pattern:
    verb, _, rest = move.partition(" ")
    slots = {"verb": verb}
    if verb in ("build", "cycle"):
        slots["what"], _, rest = rest.partition(" ")
    first, *clauses = _CLAUSE.split(rest)
    slots["where" if verb in ("gather", "build", "cycle") else "what"] = first
    slots.update(zip(clauses[::2], clauses[1::2], strict=True))
    return tuple((slots.get(slot, ""),) for slot in SLOTS)


def _names(patterns: list[Pattern]) -> dict[Choice, str]:
    """A long choice that comes up again and again is spelled out once, below."""
    names: dict[Choice, str] = {}
    for slot, word in (("where", "CELL"), ("take", "GOODS")):
        counts = Counter(pattern[SLOTS.index(slot)] for pattern in patterns)
        long = [
            choice
            for choice, count in counts.items()
            if len(" | ".join(choice)) > _LONG_CHOICE_WIDTH
            and (count > 1 or slot == "where")
            and all(choice)
        ]
        for number, choice in enumerate(long, 1):
            names[choice] = f"{word}{number}" if len(long) > 1 else word
    return names


def _said(slot: str, choice: Choice, names: dict[Choice, str]) -> Line:
    given = [glued(each) for each in choice if each]
    if not given:
        return []
    word = glued(f"{slot} ") if slot in _CLAUSES else ""
    if choice in names:
        return [(" ", ""), (word, ""), (names[choice], "cyan")]
    if len(given) > 1 and (
        any(" " in each for each in choice) or len("|".join(given)) > _LONG_CHOICE_WIDTH
    ):
        text = f"{word}({' | '.join(given)})"
    else:
        text = word + "|".join(given)
    style = "bold" if slot in ("verb", "what") else ""
    return [(" ", ""), (f"[{text}]" if "" in choice else text, style)]
