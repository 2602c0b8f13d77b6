"""A suggested move for someone who plays against bots."""

from collections.abc import Collection, Sequence
from random import Random

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.rules import advance
from littletown.aggregate.views.view import View
from littletown.events.errors import Forbidden
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.services.bots.policy import greedy_move

MOST_UNCONFIRMED = 32


def gets_hints(table: Table, name: str | None, bots: Collection[str]) -> bool:
    """Whether all of this seat's rivals are bots, in a game that is no tournament's."""
    if name is None or (table.created.tournament and not table.forked):
        return False
    return all(rival in bots for rival in table.created.setup.players if rival != name)


def hint(view: View, pack: Pack, unconfirmed: Sequence[str] = ()) -> Move:
    """What greedy would play next. It has only the view, so a hint can tell no secret."""
    if view.viewer is None or view.to_move != view.viewer:
        raise _not_your_turn()
    chance = Random(view.move)
    state = sample_state(view, pack, chance)
    for move in unconfirmed:
        advance(state, parse_move(move))
        if state.phase == "over" or state.player.name != view.viewer:
            raise _not_your_turn()
    return greedy_move(state, chance)


def _not_your_turn() -> Forbidden:
    return Forbidden("not-your-turn", "a hint is for the player who is to move")
