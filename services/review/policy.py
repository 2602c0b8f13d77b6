"""How a review plays a game out: greedily, with some variety in where the workers go.

Pure greed plays nearly the same game every time, so its accidents would pass for certainties.
"""

from random import Random

from littletown.aggregate.decide import advance
from littletown.aggregate.rules.absence import default_move
from littletown.aggregate.state import State
from littletown.events.moves import Move
from littletown.services.bots.policy import greedy_move, promising_moves

VARIED = 0.5
"""The share of workers that are placed by blurred ratings."""
CHOICES = 4
BLUR = 1.0
"""The standard deviation, in points, of the error that is added to a rating."""


def play_on(state: State, chance: Random) -> None:
    """Plays `state` itself to the end of the game."""
    luck = chance.getrandbits(48)
    while state.phase != "over":
        if state.absent:
            move = default_move(state)
        elif state.phase == "work" and state.turn.action is None:
            # Each turn has its own luck, so that two games stay in step after they have parted.
            chance.seed(luck := luck + 1)
            move = _placing(state, chance)
        else:
            move = greedy_move(state, chance)
        advance(state, move)


def _placing(state: State, chance: Random) -> Move:
    if chance.random() >= VARIED:
        return greedy_move(state, chance)
    rated = promising_moves(state, chance, CHOICES)
    return max(rated, key=lambda each: each[0] + chance.normalvariate(0, BLUR))[1]
