"""A first look at a turn: whether the expert would have played it, and what it lost if not."""

from collections.abc import Hashable
from random import Random
from typing import NamedTuple

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.events.notation import parse_move
from littletown.services.analysis.review.chances import turns_left
from littletown.services.analysis.review.estimates import faded, trust
from littletown.services.analysis.review.lines import (
    Line,
    beginnings,
    finished,
    lead_after,
    result_of,
)
from littletown.services.analysis.review.slips import Slip, seeming_slip
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.expert.lookahead import expert_move


class Loss(NamedTuple):
    """The `better` turn is `ahead` by 0 or more points of lead, judged with `turns_left` to go."""

    ahead: float
    turns_left: float
    better: Moves
    bot_choice: bool
    slip: Slip | None = None

    @property
    def points(self) -> float:
        """What the turn is likely to have cost by the game's end."""
        return faded(self.ahead, self.turns_left, trust().first_fade)


def first_look(turn: SeenTurn, pack: Pack) -> Loss:
    """Compares the turn with the expert's own, and with the expert's ways to finish it.

    No seed has a say, so that the losses of any two reviews can be compared.
    """
    state = turn.guess(pack, Random(0))
    played = tuple(parse_move(move) for move in turn.played)
    outcome, chosen = _outcome(state, played), finished(state, (), expert_move)
    # This turn and the player's next are played before a line is judged.
    left = max(turns_left(state) - 2, 0)
    if _outcome(state, chosen) == outcome:
        return Loss(0.0, left, turn.played, bot_choice=True)
    # Of two turns with one result, keep the one that is more like the played turn.
    lines: dict[Hashable, Line] = {outcome: played}
    for line in (*(finished(state, start, expert_move) for start in beginnings(played)), chosen):
        lines.setdefault(_outcome(state, line), line)
    leads = {line: lead_after(state, line) for line in lines.values()}
    best = max(leads, key=leads.__getitem__)
    ahead = leads[best] - leads[played]
    slip = seeming_slip(state, played, leads[played]) if ahead else None
    return Loss(ahead, left, tuple(map(str, best)), bot_choice=False, slip=slip)


def _outcome(state: State, line: Line) -> Hashable:
    """Alike for turns that differ only in the order of their steps."""
    state = result_of(state, line)
    players = [(p.stock, p.score, p.free, p.working, p.row, p.feasts) for p in state.players]
    return repr((players, state.lots, state.decks))
