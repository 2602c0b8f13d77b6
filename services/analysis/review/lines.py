"""Other ways to play a turn, and how the expert rates each."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import Cycle, End, Feed, Move
from littletown.services.bots.expert.judgement import as_seen, expected_lead
from littletown.services.bots.expert.lookahead import lead_ahead, quick_policy
from littletown.services.bots.expert.planning import PlannedTurn
from littletown.services.bots.playout import play_out

Line = tuple[Move, ...]
"""A whole turn, or its first moves."""


def beginnings(played: Line) -> Iterator[Line]:
    """Longest first. None cycles, so a turn that goes on from one is legal whatever decks hide."""
    kept = tuple(takewhile(lambda move: not isinstance(move, Cycle), played[:-1]))
    return (kept[:length] for length in range(len(kept), 0, -1))


def finished(state: State, start: Line, choose: Callable[[State], Move]) -> Line:
    state, moves = _after(state, start), list(start)
    while not (moves and isinstance(moves[-1], End | Feed)):
        moves.append(choose(state))
        advance(state, moves[-1])
    return tuple(moves)


def result_of(state: State, line: Line) -> State:
    """The position before the turn's `end`, which may score the round as well."""
    return _after(state, line if state.phase == "feed" else line[:-1])


def lead_after(state: State, line: Line) -> float:
    """The lead that the expert expects after the rivals' replies and one more turn."""
    seat, result = state.seat, result_of(state, line)
    if state.phase == "feed":
        return expected_lead(play_out(result, quick_policy(until=seat)), seat)
    return lead_ahead(PlannedTurn(expected_lead(result, seat), line[:-1], result))


def scored_lead(state: State, seat: int) -> float:
    """By how many points on the score track a seat is ahead of its rivals' mean."""
    scores = [player.score for player in state.players]
    return scores.pop(seat) - sum(scores) / len(scores)


def _after(state: State, moves: Iterable[Move]) -> State:
    state = as_seen(state)
    for move in moves:
        advance(state, move)
    return state
