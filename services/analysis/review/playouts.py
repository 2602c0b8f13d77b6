"""Short playouts of a turn, each from a fresh guess at what its player could not see."""

from random import Random
from typing import NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import End, Move
from littletown.events.notation import parse_move
from littletown.services.analysis.review.chances import turns_left, win_chance
from littletown.services.analysis.review.lines import scored_lead
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.expert.judgement import expected_lead
from littletown.services.bots.expert.planning import NARROW, best_feeding, best_lines
from littletown.services.bots.playout import Policy, play_out

_NOISE_POINTS = 1.0
"""The standard deviation of the error that is added to each line's lead. Without it the expert
would play nearly the same game every time, and its accidents would pass for certainties."""


class Ending(NamedTuple):
    """Where a playout stops. `promise` is the part of the expected `lead` not yet scored."""

    chance: float
    lead: float
    promise: float
    turns_left: float


def endings(
    turn: SeenTurn, moves: Moves, pack: Pack, *, horizon: int, count: int, seed: int
) -> list[Ending]:
    """Plays `moves` and goes on for `horizon` more workers of that player, `count` times.

    Playout N of any two ways to play a turn meets the same luck.
    """
    found, parsed = [], [parse_move(move) for move in moves]
    for number in range(count):
        chance = turn.luck(seed, number)
        state = turn.guess(pack, chance)
        seat = state.seat
        for move in parsed[:-1]:
            advance(state, move)
        # The expert judges a position before its turn ends. The last feedings are just played.
        if horizon or not turns_left(state):
            advance(state, parsed[-1])
            play_out(state, _varied_policy(seat, horizon, chance.getrandbits(48)))
        found.append(_ending(state, seat))
    return found


def _ending(state: State, seat: int) -> Ending:
    lead, scored = expected_lead(state, seat), scored_lead(state, seat)
    left = 0 if state.phase == "over" else turns_left(state)
    return Ending(win_chance(state, seat), lead, lead - scored, left)


def _varied_policy(seat: int, turns: int, luck: int) -> Policy:
    """As `quick_policy`, with noise. It stops before `seat` would end the last of its `turns`."""
    plan: list[Move] = []

    def policy(state: State) -> Move | None:
        nonlocal turns, luck
        if state.phase == "feed":
            return best_feeding(state)
        if not plan:
            # Each turn has its own seed, so that two playouts keep the same luck after they differ.
            chance, lines = Random(luck := luck + 1), best_lines(state, breadth=NARROW)
            line = max(lines, key=lambda line: chance.normalvariate(line.lead, _NOISE_POINTS))
            plan.extend([End(), *reversed(line.moves)])
        if len(plan) == 1 and state.seat == seat and state.phase == "work":
            turns -= 1
            if not turns and turns_left(state):
                return None
        return plan.pop()

    return policy
