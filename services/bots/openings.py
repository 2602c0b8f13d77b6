"""Openings by lot. Left to themselves, bots open alike in every game."""

from random import Random

from littletown.aggregate.position.state import State
from littletown.events.moves import Move
from littletown.services.bots.placement import rated_placings

PLACINGS = 12
"""A worker goes to one of this many places that `greedy` rates best."""


class Opening:
    """Places the first `workers` of a game, whoever's they are. The bots finish those turns."""

    def __init__(self, workers: int, seed: int) -> None:
        self._left, self._chance = workers, Random(seed)

    def move(self, state: State) -> Move | None:
        if not self._left or state.phase != "work" or state.turn.action is not None:
            return None
        self._left -= 1
        return self._chance.choice(rated_placings(state, self._chance, PLACINGS))[1]
