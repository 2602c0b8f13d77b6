"""Slips: turns that a plain turn, one of `greedy`'s, would have bettered.

A missed plan costs points only to a player who would have followed it up. A slip costs them however
well the game goes on. So three judges must agree on one, and its size is the least that any gives:
a count of points and goods, the expert, and `greedy`'s playouts to the end.
"""

from random import Random
from statistics import fmean
from typing import NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.notation import parse_move
from littletown.services.analysis.review import lines
from littletown.services.analysis.review.lines import Line
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.playout import play_out
from littletown.services.bots.policy import greedy_policy
from littletown.services.bots.prices import prices_for

LEAST_POINTS = 1.0
"""A smaller slip is taken for the judges' noise."""


class Slip(NamedTuple):
    """The `plain` turn seems better by `points`, before any playout."""

    points: float
    plain: Moves


def seeming_slip(state: State, played: Line, played_lead: float) -> Slip | None:
    """Tries `greedy`'s own turn, and its ways to finish the played one."""
    prices, seat = prices_for(state), state.seat

    def count(line: Line) -> float:
        result = lines.result_of(state, line)
        gained = result.players[seat].stock - state.player.stock
        return lines.scored_lead(result, seat) + prices.of(gained)

    starts = (*lines.beginnings(played), ())
    plain = max((lines.finished(state, s, greedy_policy(Random(0))) for s in starts), key=count)
    points = count(plain) - count(played)
    if points >= LEAST_POINTS:
        points = min(points, lines.lead_after(state, plain) - played_lead)
    return Slip(points, tuple(map(str, plain))) if points >= LEAST_POINTS else None


def confirmed_points(turn: SeenTurn, slip: Slip, pack: Pack, *, count: int, seed: int) -> float:
    """What is left of a slip after `count` playouts of either turn, which may be nothing."""

    def final_lead(line: Line, number: int) -> float:
        chance = turn.luck(seed, number)
        state = turn.guess(pack, chance)
        seat = state.seat
        for move in line:
            advance(state, move)
        return lines.scored_lead(play_out(state, greedy_policy(chance)), seat)

    plain, played = (tuple(map(parse_move, moves)) for moves in (slip.plain, turn.played))
    gain = fmean(final_lead(plain, n) - final_lead(played, n) for n in range(count))
    points = min(slip.points, gain)
    return points if points >= LEAST_POINTS else 0.0
