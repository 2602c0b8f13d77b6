"""Other whole turns that a player might have played."""

from collections.abc import Hashable, Sequence
from itertools import takewhile
from random import Random

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import Cycle, End, Feed, Move
from littletown.events.notation import parse_move
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.policy import greedy_move, promising_moves
from littletown.services.bots.search import OTHER_MOVES, PLACINGS


def alternatives(turn: SeenTurn, pack: Pack, chance: Random) -> list[Moves]:
    """Promising first moves, and each start of the played turn, all finished greedily.

    None of them cycles, so each is legal in the real game whatever the decks hide.
    """
    state = turn.guess(pack, chance)
    played = [parse_move(move) for move in turn.played]
    kept = list(takewhile(lambda move: not isinstance(move, Cycle), played))
    most = PLACINGS if turn.kind == "turn" else OTHER_MOVES
    # Of two turns with one result, keep the one that is more like the played turn.
    starts = [kept[:length] for length in range(len(kept), 0, -1)]
    starts += [[move] for _, move in promising_moves(state, chance, most)]
    found: dict[Hashable, Moves] = {}
    for start in (played, *starts):
        outcome, moves = _finished(state, start, chance)
        found.setdefault(outcome, moves)
    return list(found.values())[1:]


def _finished(state: State, start: Sequence[Move], chance: Random) -> tuple[Hashable, Moves]:
    state, moves = state.copy(), list(start)
    for move in moves:
        advance(state, move)
    while not isinstance(moves[-1], End | Feed):
        moves.append(greedy_move(state, chance))
        advance(state, moves[-1])
    players = [(p.stock, p.score, p.free, p.working, p.row, p.feasts) for p in state.players]
    return repr((players, state.lots, state.decks)), tuple(map(str, moves))
