"""By how many points a seat can expect to finish ahead of its rivals' mean."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from operator import mul

import msgspec

from littletown.aggregate.position.state import State
from littletown.services.bots.expert.features import NAMES, STAGES, features, stage

Weights = Sequence[Sequence[float]]
"""For each stage, the points that one unit of each feature is worth."""


@cache
def fitted_weights() -> Weights:
    text = files(__package__).joinpath("weights.json").read_bytes()
    named = msgspec.json.decode(text, type=dict[str, list[float]])
    return [[named[name][each] for name in NAMES] for each in range(STAGES)]


def as_seen(state: State) -> State:
    """A copy without the hands that the player to move can't see."""
    seen = state.copy()
    for player in seen.players:
        if player is not seen.player:
            player.hand = ()
    return seen


def prospects(state: State, weights: Weights | None = None) -> list[float]:
    """Each seat's score and what it has yet to gain, less some amount that is the same for all.

    It is for the position just before a turn's `end`, or for a finished game.
    """
    totals = [float(player.score) for player in state.players]
    if state.phase != "over":
        points = (weights or fitted_weights())[stage(state)]
        for seat, row in enumerate(features(state)):
            totals[seat] += sum(map(mul, points, row))
    return totals


def expected_lead(state: State, seat: int, weights: Weights | None = None) -> float:
    totals = prospects(state, weights)
    return totals.pop(seat) - sum(totals) / len(totals)
