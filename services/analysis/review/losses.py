"""A first look at a turn: whether the expert would have played it, and what it lost if not."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import takewhile
from random import Random
from typing import NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import Cycle, End, Feed, Move
from littletown.events.notation import parse_move
from littletown.services.analysis.review.chances import turns_left
from littletown.services.analysis.review.estimates import faded, trust
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.expert.judgement import as_seen, expected_lead
from littletown.services.bots.expert.lookahead import expert_move, lead_ahead, quick_policy
from littletown.services.bots.expert.planning import PlannedTurn
from littletown.services.bots.playout import play_out


class Loss(NamedTuple):
    """The `better` turn is `ahead` by 0 or more points of lead, judged with `turns_left` to go."""

    ahead: float
    turns_left: float
    better: Moves
    bot_choice: bool

    @property
    def points(self) -> float:
        """What the turn is likely to have cost by the game's end."""
        return faded(self.ahead, self.turns_left, trust().first_fade)


def first_look(turn: SeenTurn, pack: Pack) -> Loss:
    """Holds the turn against the expert's own, and against the expert's ways to finish it.

    None of those cycles, so each is legal in the real game whatever the decks hide. No seed has a
    say, so that the losses of any two reviews can be compared.
    """
    state = turn.guess(pack, Random(0))
    played = tuple(parse_move(move) for move in turn.played)
    outcome, chosen = _outcome(state, played), _finished(state, ())
    # This turn and the player's next are played before a line is judged.
    left = max(turns_left(state) - 2, 0)
    if _outcome(state, chosen) == outcome:
        return Loss(0.0, left, turn.played, bot_choice=True)
    kept = tuple(takewhile(lambda move: not isinstance(move, Cycle), played[:-1]))
    # Of two turns with one result, keep the one that is more like the played turn.
    lines: dict[Hashable, tuple[Move, ...]] = {outcome: played}
    for line in (*(_finished(state, kept[:n]) for n in range(len(kept), 0, -1)), chosen):
        lines.setdefault(_outcome(state, line), line)
    leads = {line: _lead(state, line) for line in lines.values()}
    best = max(leads, key=leads.__getitem__)
    return Loss(leads[best] - leads[played], left, tuple(map(str, best)), bot_choice=False)


def _after(state: State, moves: Iterable[Move]) -> State:
    state = as_seen(state)
    for move in moves:
        advance(state, move)
    return state


def _finished(state: State, start: Sequence[Move]) -> tuple[Move, ...]:
    state, moves = _after(state, start), list(start)
    while not (moves and isinstance(moves[-1], End | Feed)):
        moves.append(expert_move(state))
        advance(state, moves[-1])
    return tuple(moves)


def _outcome(state: State, moves: Sequence[Move]) -> Hashable:
    """Alike for turns that differ only in the order of their steps."""
    state = _after(state, moves if state.phase == "feed" else moves[:-1])
    players = [(p.stock, p.score, p.free, p.working, p.row, p.feasts) for p in state.players]
    return repr((players, state.lots, state.decks))


def _lead(state: State, moves: tuple[Move, ...]) -> float:
    seat = state.seat
    if state.phase == "feed":
        return expected_lead(play_out(_after(state, moves), quick_policy(until=seat)), seat)
    after = _after(state, moves[:-1])
    return lead_ahead(PlannedTurn(expected_lead(after, seat), moves[:-1], after))
