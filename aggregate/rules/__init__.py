"""The table of rules versions, and functions that play a state by its own version."""

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import LegalMoves
from littletown.aggregate.rules.model import Rules
from littletown.aggregate.rules.v1 import V1
from littletown.events.facts import Fact
from littletown.events.moves import Move
from littletown.events.records import Deal

RULES: dict[int, Rules] = {V1.version: V1}
"""Stored games pin these, so none may change or go. New games use the highest."""


def initial_state(box: Box, deal: Deal, version: int) -> State:
    rules = RULES[version]
    return rules.first_state(rules, box, deal)


def decide(state: State, move: Move) -> list[Fact]:
    """The facts that follow from `move`, or `IllegalMove`. The state stays as it was."""
    return advance(state.copy(), move)


def advance(state: State, move: Move) -> list[Fact]:
    """Decides `move` and applies it to `state` itself, which a refusal leaves unfit for use."""
    rules = RULES[state.rules]
    return rules.advance(rules, state, move)


def legal_moves(state: State) -> LegalMoves:
    rules = RULES[state.rules]
    return rules.legal_moves(rules, state)


def spelled_out(state: State, move: Move) -> Move:
    """`move` with what it left to the rules filled in: a missing `from`, or a bare `feed`."""
    return RULES[state.rules].spelled_out(state, move)


def default_move(state: State) -> Move:
    """What the referee plays for a player who has resigned or lost the turn."""
    return RULES[state.rules].default_move(state)
