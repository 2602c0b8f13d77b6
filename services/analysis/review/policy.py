"""How a review plays a game out: greedily, with variety in where the workers go.

Pure greed plays nearly the same game every time, so its accidents would pass for certainties.
"""

from math import inf
from random import Random

from littletown.aggregate.position.state import State
from littletown.events.moves import Move
from littletown.services.bots.playout import play_out
from littletown.services.bots.policy import greedy_move, promising_moves

_PLACINGS = 4
_NOISE_POINTS = 2.0
"""The standard deviation, in points, of the error that is added to a rating."""


def play_on(state: State, chance: Random, turns: int | None = None) -> None:
    """Plays `state` itself for `turns` more workers of each player, or else to the game's end."""
    luck = chance.getrandbits(48)
    left = inf if turns is None else turns * (len(state.players) - len(state.withdrawn))

    def policy(state: State) -> Move | None:
        nonlocal luck, left
        if state.phase != "work" or state.turn.action is not None:
            return greedy_move(state, chance)
        if left <= 0 and not _nearly_over(state):
            return None
        left -= 1
        # Each turn has its own seed, so that two playouts keep the same luck after they differ.
        chance.seed(luck := luck + 1)
        rated = promising_moves(state, chance, _PLACINGS)
        return max(rated, key=lambda each: each[0] + chance.normalvariate(0, _NOISE_POINTS))[1]

    play_out(state, policy)


def _nearly_over(state: State) -> bool:
    """The last turns are cheap to play, and a rule of thumb is at its worst there."""
    return state.round == state.box.pack.rounds and len(state.player.free) == 1
