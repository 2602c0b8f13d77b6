"""A position's chance of a win, from the expert's judgement of it and the turns that are left.

`scripts/calibrate-review` fits `curve.json` to the results of games between bots.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from math import exp, sqrt

import msgspec

from littletown.aggregate.position.state import State
from littletown.services.bots.expert.judgement import prospects


class Curve(msgspec.Struct, frozen=True):
    """A lead of `points + growth * √turns` multiplies the odds against a rival by e.

    `edge` is added to the log odds of whoever has just moved, whom the expert underrates: it
    expects the best replies, and those are seldom played.
    """

    points: float
    growth: float
    edge: float


@cache
def _curve() -> Curve:
    return msgspec.json.decode(files(__package__).joinpath("curve.json").read_bytes(), type=Curve)


def win_chance(state: State, seat: int) -> float:
    """For the position just before `seat` ends a turn, or for a finished game."""
    if state.phase == "over":
        return (state.places[seat] == 1) / state.places.count(1)
    curve = _curve()
    scale = curve.points + curve.growth * sqrt(turns_left(state))
    return _share([lead / scale - curve.edge for lead in rivals_leads(state, seat)])


def rivals_leads(state: State, seat: int) -> list[float]:
    """By how many points each rival who has not resigned can expect to beat `seat`."""
    totals = prospects(state)
    rivals = [each for each in range(len(totals)) if each not in (seat, *state.withdrawn)]
    return [totals[rival] - totals[seat] for rival in rivals]


def turns_left(state: State) -> float:
    """The workers that a player has yet to place, on average."""
    later = (state.box.pack.rounds - state.round) * state.box.seating.workers
    return later + sum(len(player.free) for player in state.players) / len(state.players)


def _share(log_odds: Sequence[float]) -> float:
    """A softmax. It counts from the leader, so that no lead is too large for a float."""
    most = max([0, *log_odds])
    return exp(-most) / sum(exp(each - most) for each in (0, *log_odds))
