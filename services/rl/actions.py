"""A move as a few words, chosen one at a time, so that one small action space spells every move."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import DECKS
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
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


@lru_cache(maxsize=16384)
def spelling(move: Move) -> tuple[str, ...]:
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
    return (*words, DONE)


def _clause(word: str, value: int | str | None) -> list[str]:
    return [f"{word} {value}"] if value else []


def _cubes(word: str, goods: Goods) -> list[str]:
    if goods == NOTHING:
        return []
    return [f"{word} {resource}" for resource in RESOURCES for _ in range(goods[resource])]


def _exchange(move: Use | UseCard) -> list[str]:
    return _cubes("pay", move.pay) + _cubes("take", move.take) + _cubes("buy", move.buy)


class Draft:
    """The words of a move so far. `choices` has the legal moves that each next word leaves.

    With `cells`, the moves are placings on any one cell, and each stands for itself on all those.
    """

    def __init__(self, moves: Iterable[Move], cells: tuple[str, ...] = ()) -> None:
        self.words: tuple[str, ...] = ()
        self.choices: dict[str, list[Move]] = {}
        self._cells = cells
        for move in moves:
            self.choices.setdefault(_VERBS[type(move)], []).append(move)

    @staticmethod
    def at(state: State) -> "Draft":
        """For all the legal moves, without making each of the thousands of placings."""
        if state.phase != "work" or state.turn.action or state.empty.bit_count() < 2:
            return Draft(legal_moves(state))
        one_cell = replace(state, empty=state.empty & -state.empty)
        return Draft(legal_moves(one_cell), cells_in(state.empty))

    def choose(self, word: str) -> Move | None:
        """The move, once only one is left. Words that leave no choice are added unasked."""
        moves = self.choices[word]
        if word in self._cells:
            moves, self._cells = [replace(move, cell=word) for move in moves], ()
        if len(moves) == 1 and not self._cells:
            return moves[0]
        spellings = [spelling(move) for move in moves]
        # The first and the last in sorted order share only what all of them share.
        first, last, length = min(spellings), max(spellings), 0
        while first[length] == last[length] and first[length] not in self._cells:
            length += 1
        self.words, self.choices = first[:length], {}
        if first[length] in self._cells:
            self.choices = dict.fromkeys(self._cells, moves)
            return None
        for move, words in zip(moves, spellings, strict=True):
            self.choices.setdefault(words[length], []).append(move)
        return None
