"""A move as a few words, chosen one at a time, so that one small action space spells every move."""

from collections.abc import Sequence

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import DECKS
from littletown.events.cells import CELLS
from littletown.events.goods import NOTHING, RESOURCES, Goods
from littletown.events.moves import (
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

DONE = "done"
_VERBS: dict[type[Move], str] = {
    Gather: "gather",
    Use: "use",
    Build: "build",
    UseCard: "card",
    Hire: "hire",
    Upgrade: "upgrade",
    Cycle: "cycle",
    Feed: "feed",
    End: "end",
}
_MOST_WORKERS = _MOST_OPTIONS = 9


def vocabulary(pack: Pack) -> tuple[str, ...]:
    """An action is an index into this. Trained models rely on the order, so it never changes."""
    return (
        *_VERBS.values(),
        DONE,
        *CELLS,
        *(f"from {number}" for number in range(1, _MOST_WORKERS + 1)),
        *(f"card {number}" for number in range(1, _MOST_WORKERS + 2)),
        *(f"option {number}" for number in range(1, _MOST_OPTIONS + 1)),
        *(f"deck {deck}" for deck in DECKS.values()),
        *(
            f"{clause} {resource}"
            for clause in ("pay", "take", "less", "buy", "cube", "feed")
            for resource in RESOURCES
        ),
        *(f"tile {building.id}" for building in pack.buildings),
    )


def spelling(move: Move) -> list[str]:
    """In the order of the notation. With `done` last, no move's words begin another's."""
    words = [_VERBS[type(move)]]
    match move:
        case Gather():
            words += [move.cell, *_clause("from", move.worker)]
        case Build():
            words += [f"tile {move.tile}", move.cell, *_clause("from", move.worker)]
            words += _clause("card", move.card) + _clause("option", move.option)
            words += _cubes("less", move.less) + _cubes("buy", move.buy)
        case Use():
            words += [move.cell, *_exchange(move)]
        case UseCard():
            words += _clause("card", move.card) + _clause("option", move.option)
            words += ([move.again] if move.again else []) + _exchange(move)
        case Hire() | Upgrade():
            words += _clause("card", move.card) + _clause("cube", move.cube)
            words += _cubes("buy", move.buy)
        case Cycle():
            words += [f"deck {DECKS[move.kind, move.level]}"]
        case Feed():
            words += _cubes("feed", move.food or NOTHING) + _cubes("buy", move.buy)
    return [*words, DONE]


def _clause(word: str, value: int | str | None) -> list[str]:
    return [f"{word} {value}"] if value else []


def _cubes(word: str, goods: Goods) -> list[str]:
    if goods == NOTHING:
        return []
    return [f"{word} {resource}" for resource in RESOURCES for _ in range(goods[resource])]


def _exchange(move: Use | UseCard) -> list[str]:
    return _cubes("pay", move.pay) + _cubes("take", move.take) + _cubes("buy", move.buy)


class Draft:
    """The words of a move so far. `choices` has the legal moves that each next word leaves."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.words: list[str] = []
        self.choices: dict[str, list[Move]] = {}
        # Most legal moves are builds, which need no spelling unless `build` is chosen.
        for move in moves:
            self.choices.setdefault(_VERBS[type(move)], []).append(move)

    def choose(self, word: str) -> Move | None:
        """The move, once only one is left. Words that leave no choice are added unasked."""
        moves = self.choices[word]
        if len(moves) == 1:
            return moves[0]
        spellings = [spelling(move) for move in moves]
        # The first and the last in sorted order share only what all of them share.
        first, last, length = min(spellings), max(spellings), 0
        while first[length] == last[length]:
            length += 1
        self.words, self.choices = first[:length], {}
        for move, words in zip(moves, spellings, strict=True):
            self.choices.setdefault(words[length], []).append(move)
        return None
