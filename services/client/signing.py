"""What a player signs: their own act, in the position that they saw."""

from msgspec.structs import replace

from littletown.aggregate.views.view import View
from littletown.events.canonical import Signer
from littletown.events.errors import Forbidden, InvalidInput
from littletown.events.goods import Goods
from littletown.events.moves import Build, Feed, Gather
from littletown.events.notation import parse_move
from littletown.events.signatures import ActKind, act_message
from littletown.services.client import wire


def canonical_move(notation: str, view: View) -> str:
    """The move as the log will hold it. The server is not asked, or it could choose the text."""
    move = parse_move(notation)
    player = next((each for each in view.players if each.name == view.viewer), None)
    if player is None:
        return str(move)
    if isinstance(move, (Gather, Build)) and not move.worker and player.row and player.free_workers:
        move = replace(move, worker=player.free_workers[0])
    elif isinstance(move, Feed) and move.food is None:
        fish = min(player.fish, player.workers)
        move = Feed(Goods(fish=fish, wheat=min(player.wheat, player.workers - fish)), move.buy)
    return str(move)


def sign_act(key: Signer, act: ActKind, view: View, at: int, text: str) -> wire.Signed:
    if view.viewer is None:
        raise Forbidden("seat-only", f"this token has no seat in game {view.game}")
    if not view.head:
        raise InvalidInput("cannot-sign", "this server is too old to take signed moves")
    message = act_message(act, view.game, view.viewer, at, view.head, text)
    return wire.Signed(key.public, view.head, key.sign(message))
