"""The one loop that plays a position on in memory, with no records."""

import sys
from collections.abc import Callable

from littletown.aggregate.position.state import State
from littletown.aggregate.rules import RULES
from littletown.events.moves import Move

Policy = Callable[[State], Move | None]
"""Gives a legal move for the player to move, or None to stop the playout."""


def play_out(state: State, policy: Policy, last_move: int = sys.maxsize) -> State:
    """Plays on `state` itself until the game ends, the policy stops, or `last_move` is made.

    A player who has withdrawn or lost the turn makes default moves, and the policy is not asked.
    """
    rules = RULES[state.rules]
    while state.phase != "over" and state.moves < last_move:
        move = rules.default_move(state) if state.absent else policy(state)
        if move is None:
            break
        rules.advance(rules, state, move)
    return state
