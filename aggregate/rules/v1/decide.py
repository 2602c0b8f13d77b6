"""The rules as a whole: what follows from a move, and which moves there are."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.rules.choices import Choices, LegalMoves, just
from littletown.aggregate.rules.model import Facts, Rules
from littletown.aggregate.rules.v1.building import decide_build
from littletown.aggregate.rules.v1.cards import decide_card, list_cards
from littletown.aggregate.rules.v1.feeding import decide_feed, plain_feeding
from littletown.aggregate.rules.v1.gathering import (
    decide_gather,
    decide_use,
    list_gathers,
    list_uses,
)
from littletown.aggregate.rules.v1.rounds import decide_end, move_on
from littletown.aggregate.rules.v1.upgrading import (
    decide_cycle,
    decide_hire,
    decide_upgrade,
    list_cycles,
)
from littletown.events.errors import IllegalMove
from littletown.events.facts import Fact
from littletown.events.moves import (
    Build,
    Cycle,
    End,
    Feed,
    Gather,
    Hire,
    Move,
    Upgrade,
    Use,
    UseCard,
)

MOVES: dict[str, dict[type, Callable[[State, Any], Facts]]] = {
    "work": {
        Gather: decide_gather,
        Use: decide_use,
        Build: decide_build,
        UseCard: decide_card,
        Hire: decide_hire,
        Upgrade: decide_upgrade,
        Cycle: decide_cycle,
        End: decide_end,
    },
    "visit": {Use: decide_use, End: decide_end},
    "feed": {Feed: decide_feed},
    "over": {},
}
_END = just([End()])


def advance(rules: Rules, state: State, move: Move) -> list[Fact]:
    kind = type(move)
    rule = rules.moves[state.phase].get(kind)
    if rule is None:
        raise _out_of_phase(state)
    facts = apply(state, rule(state, move))

    # Objectives are checked for everyone after every move. But after the first move, only a toll
    # changes another player's measures, and closing a turn changes nobody's.
    if kind is Use or kind is UseCard or not state.moves:
        for seat in range(len(state.players)):
            if achieved := rules.achievements(state, seat):
                facts += apply(state, achieved)
    elif (kind is not End or state.phase == "visit") and (
        achieved := rules.achievements(state, state.seat)
    ):
        facts += apply(state, achieved)

    if kind is End or kind is Feed:
        facts += apply(state, move_on(rules, state))
    state.moves += 1
    return facts


def spelled_out(state: State, move: Move) -> Move:
    if isinstance(move, (Gather, Build)):
        player = state.players[state.seat]
        if not move.worker and player.row and player.free:
            return replace(move, worker=player.free[0])
    elif isinstance(move, Feed) and move.food is None:
        return Feed(plain_feeding(state), move.buy)
    return move


def legal_moves(rules: Rules, state: State) -> LegalMoves:
    turn, phase = state.turn, state.phase
    if phase == "feed":
        return LegalMoves([rules.list_feedings(state)])
    if phase == "over":
        return LegalMoves([])
    if phase == "work" and turn.action is None:
        empty = cells_in(state.empty)
        return LegalMoves([list_gathers(state, empty), *rules.list_builds(state, empty)])

    choices = rules.list_actions(state)
    if turn.action and state.box.cards:
        choices += rules.list_recruits(state, turn.action)
        choices += list_cycles(state)
    choices.append(_END)
    return LegalMoves(choices)


def list_actions(state: State) -> list[Choices]:
    turn = state.turn
    if not turn.cell or turn.upgrading:
        return []
    choices = list_uses(state, turn.cell)
    if turn.action and state.box.cards and not turn.card:
        choices += list_cards(state, turn.cell)
    return choices


def _out_of_phase(state: State) -> IllegalMove:
    name = state.player.name
    if state.phase == "over":
        return IllegalMove("game-over", "the game is over")
    if state.phase == "feed":
        return IllegalMove("must-feed", f"the round is over, and {name} must now `feed`")
    if state.phase == "visit":
        return IllegalMove(
            "visit", f"this is {name}'s visit from {state.turn.cell}: only `use` and `end` fit"
        )
    todo = "`end` this turn" if state.turn.action else "`gather` or `build`"
    return IllegalMove("not-feeding", f"feeding comes at the end of the round; {name} must {todo}")
