"""Choosing a move by playing games out. The budget counts moves, so no clock changes a choice."""

from collections.abc import Sequence
from math import ceil, log2
from random import Random

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.aggregate.views.view import View
from littletown.events.moves import Move
from littletown.services.bots.playout import play_out
from littletown.services.bots.policy import greedy_policy, promising_moves

BUDGET = 600
"""About how many moves are played out to place one worker."""
LARGEST_BUDGET = 100_000
PLACINGS = 6
OTHER_MOVES = 3
OTHER_SHARE = 0.1
"""The part of the budget for a move that places no worker: those are seldom hard."""
TRUST = 1.0
"""The weight of a move's greedy rating, in playouts."""


def lead(state: State, seat: int) -> int:
    """By how many points a seat is ahead of its best rival."""
    scores = [player.score for player in state.players]
    return scores.pop(seat) - max(scores)


def try_moves(state: State, moves: Sequence[Move], seed: int) -> list[State]:
    """The end of a greedy game after each move. All get one seed, so mostly the move differs."""

    def end_after(move: Move) -> State:
        after, chance = state.copy(), Random(seed)
        advance(after, move)
        return play_out(after, greedy_policy(chance))

    return [end_after(move) for move in moves]


def search_move(view: View, pack: Pack, chance: Random, budget: int = BUDGET) -> Move:
    """Tries the promising moves on guesses at the secrets, and drops the worse half in stages."""
    state = sample_state(view, pack, chance)
    placing = view.phase == "place"
    rated = promising_moves(state, chance, PLACINGS if placing else OTHER_MOVES)
    totals = {move: rating * TRUST for rating, move in rated}
    moves, stages = list(totals), ceil(log2(len(totals)))
    allowed, spent = budget if placing else budget * OTHER_SHARE, 0
    length = _moves_left(state)
    for stage in range(1, stages + 1):
        while spent + length * len(moves) / 2 <= allowed * stage / stages:
            guess = sample_state(view, pack, chance)
            ends = try_moves(guess, moves, chance.getrandbits(32))
            for move, end in zip(moves, ends, strict=True):
                totals[move] += lead(end, state.seat)
                spent += max(end.moves - state.moves, 10)
        if spent:
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: ceil(len(moves) / 2)]
    return moves[0]


def _moves_left(state: State) -> int:
    """A guess, at three moves to a turn."""
    later = (state.box.pack.rounds - state.round) * state.box.seating.workers
    return 3 * sum(len(player.free) + later for player in state.players)
