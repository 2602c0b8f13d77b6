"""Rates moves by rule of thumb, without making them. `greedy` and the playouts choose by it.

It reads only what is public, so it can't act on a secret even when it is given a real state.
"""

from collections.abc import Callable
from operator import itemgetter
from random import Random

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.events.moves import Move
from littletown.services.bots.follow_ups import best_follow_up, rate_move
from littletown.services.bots.placement import Rated, best_placing, rated_placings
from littletown.services.bots.prices import prices_for


def greedy_policy(chance: Random) -> Callable[[State], Move]:
    """Gives the best-rated move. `chance` only breaks ties."""

    def policy(state: State) -> Move:
        if state.turn.action is None and state.phase == "work":
            return best_placing(state, chance)[1]
        return best_follow_up(state)

    return policy


def greedy_move(state: State, chance: Random) -> Move:
    return greedy_policy(chance)(state)


def promising_moves(state: State, chance: Random, most: int) -> list[Rated]:
    """Up to `most` of the best-rated legal moves, with their ratings, best first."""
    if state.phase == "work" and state.turn.action is None:
        return rated_placings(state, chance, most)
    prices = prices_for(state)
    rated = [(rate_move(state, prices, move), move) for move in legal_moves(state)]
    return sorted(rated, key=itemgetter(0), reverse=True)[:most]
