"""Chooses among the best turns by playing each on: the rivals' replies, and one more turn."""

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import End, Move
from littletown.services.bots.expert.judgement import as_seen, expected_lead
from littletown.services.bots.expert.planning import NARROW, PlannedTurn, best_feeding, best_lines
from littletown.services.bots.playout import Policy, play_out

LINES = 5
MARGIN = 2.0
"""A line that looks this many points worse than the best is not played on: one turn further on,
whatever happens to come into sight counts for too much."""
FIRST_LOOK = 0.3
"""The weight of a line's own lead, beside the lead that playing it on gives."""


def expert_move(state: State) -> Move:
    if state.phase == "feed":
        return best_feeding(state)
    lines = best_lines(state)
    least = lines[0].lead - MARGIN
    firsts = {line.moves[:1]: line for line in reversed(lines) if line.lead > least}
    close = sorted(firsts.values(), key=lambda line: -line.lead)[:LINES]
    moves = (max(close, key=lead_ahead) if close[1:] else lines[0]).moves
    return moves[0] if moves else End()


def lead_ahead(line: PlannedTurn) -> float:
    """What a line promises, judged also by the position after its player's next turn."""
    state, seat = as_seen(line.state), line.state.seat
    advance(state, End())
    play_out(state, quick_policy(until=seat))
    return FIRST_LOOK * line.lead + (1 - FIRST_LOOK) * expected_lead(state, seat)


def quick_policy(until: int | None = None) -> Policy:
    """Plans each turn once, narrowly. It stops before the seat `until` would end a turn."""
    plan: list[Move] = []

    def policy(state: State) -> Move | None:
        if state.phase == "feed":
            return best_feeding(state)
        if not plan:
            plan.extend([End(), *reversed(best_lines(state, breadth=NARROW)[0].moves)])
        if len(plan) == 1 and state.seat == until and state.phase == "work":
            return None
        return plan.pop()

    return policy
