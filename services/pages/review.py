"""A review in a player's words."""

from collections.abc import Sequence

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.notation import parse_move
from littletown.projections.story import deeds
from littletown.services.analysis.review.chances import win_chance
from littletown.services.analysis.review.report import CostlyTurn, Review


class ShownTurn(Struct, frozen=True):
    """`played` and `better` tell the two ways to play it."""

    turn: CostlyTurn
    played: str
    better: str


class ShownReview(Struct, frozen=True):
    """`chances` are in turn order: for each seat, its chance as of some numbers of moves."""

    chances: list[list[tuple[int, float]]]
    costliest: list[ShownTurn]


def shown_review(log: Log, review: Review) -> ShownReview:
    chances = [[(each.at, each.chance) for each in player.chances] for player in review.players]
    for seat, moves in _resignations(log).items():
        chances[seat].append((moves, 0.0))
    end = log.table.state
    if end and end.phase == "over":
        for seat, line in enumerate(chances):
            line.append((end.moves, win_chance(end, seat)))
    return ShownReview(chances, [_shown(log, turn) for turn in review.costliest])


def _resignations(log: Log) -> dict[int, int]:
    """For each seat that resigned or forfeited, how many moves had been made."""
    found: dict[int, int] = {}
    for _, table in log.steps():
        for seat in table.state.withdrawn if table.state else ():
            found.setdefault(seat, table.moves)
    return found


def _shown(log: Log, turn: CostlyTurn) -> ShownTurn:
    state = log.at(turn.at).state
    assert state
    return ShownTurn(turn, _told(state, turn.played.moves), _told(state, turn.better.moves))


def _told(state: State, moves: Sequence[str]) -> str:
    state, names = state.copy(), tuple(player.name for player in state.players)
    steps = [move for move in moves if move != "end"] or moves
    told = "; ".join(deeds(advance(state, parse_move(move)), names, state.box) for move in steps)
    return f"{told[0].upper()}{told[1:]}."
