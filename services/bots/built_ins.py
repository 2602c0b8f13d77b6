"""The bots that come with littletown. The same seed and view always give the same move."""

from collections.abc import Sequence
from random import Random

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.moves import Move
from littletown.services.bots.bot import Bot
from littletown.services.bots.expert.lookahead import expert_move
from littletown.services.bots.policy import greedy_move
from littletown.services.bots.search import BUDGET, search_move

BUILT_IN = ("random", "greedy", "search", "expert")
QUICK = ("random", "greedy")
"""These take less time over a move than it takes to store it."""
_WORD = 2**64 - 1


class RandomBot:
    """Any legal move, each as likely as the next."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        return self.draw(view.move, moves)

    def draw(self, position: int, moves: Sequence[Move]) -> Move:
        # SplitMix64, because seeding a `Random` for each move would cost as much as the move.
        word = (self.seed + (position + 1) * 0x9E3779B97F4A7C15) & _WORD
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
        return moves[(word ^ word >> 31) % len(moves)]


class GreedyBot:
    """The move that is worth most now, with no thought for the replies."""

    def __init__(self, pack: Pack, seed: int) -> None:
        self.pack, self.seed = pack, seed

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        if len(moves) == 1:
            return moves[0]
        chance = Random(f"{self.seed}:{view.move}")
        return greedy_move(sample_state(view, self.pack, chance), chance)


class SearchBot:
    """The move that does best when games are played out from it."""

    def __init__(self, pack: Pack, seed: int, budget: int = BUDGET) -> None:
        self.pack, self.seed, self.budget = pack, seed, budget

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        if len(moves) == 1:
            return moves[0]
        return search_move(view, self.pack, Random(f"{self.seed}:{view.move}"), self.budget)


class ExpertBot:
    """The first move of the whole turn that leaves the best position."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        if len(moves) == 1:
            return moves[0]
        # Its look ahead turns up cards. A fixed guess at them gives each view one move.
        return expert_move(sample_state(view, self.pack, Random(0)))


def built_in(spec: str, pack: Pack, seed: int = 0) -> Bot:
    """`spec` is one that `check_bot` gave, and not code."""
    match spec.partition(":"):
        case "random", _, _:
            return RandomBot(seed)
        case "greedy", _, _:
            return GreedyBot(pack, seed)
        case "search", _, budget:
            return SearchBot(pack, seed, int(budget or BUDGET))
        case "expert", _, _:
            return ExpertBot(pack)
    raise ValueError(f"{spec!r} is not a built-in bot")
