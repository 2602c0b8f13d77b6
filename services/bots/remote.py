"""A bot in a seat on someone else's server."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from random import Random

from littletown.aggregate.rules import default_move, legal_moves
from littletown.events.errors import Conflict, Forbidden, IllegalMove
from littletown.projections.view import View
from littletown.services.bots.bot import Bot, BotFault, legal_answer, seed_from
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.sampling import sample_state
from littletown.services.bots.specs import in_own_process, is_code
from littletown.services.client.blocking import Client


def play_remotely(client: Client, spec: str, seconds: float, tell: Callable[[str], None]) -> View:
    """Joins and plays the seat of the client's token, and gives the view at the end.

    Only a referee can record a fault. So a fault is told here, and the turn is finished with the
    moves that a referee would make.
    """
    me = client.me()
    if me.game is None or me.name is None:
        raise Forbidden("not-a-seat", "a bot needs the token of a seat")
    game, name, pack = me.game, me.name, client.pack(me.game)
    with ExitStack() as stack:
        bot: Bot
        if is_code(spec):
            program = in_own_process(spec, name, pack, seed_from(game, name), seconds)
            bot = stack.enter_context(closing(program))
        else:
            bot = built_in(spec, pack, seed_from(game, name))
        view = client.view(game)
        news, lost = client.follow(game, after=view.seq), False
        tell(f"Playing {name} in game {game}.")
        while view.status != "finished":
            own = next(player for player in view.players if player.name == name)
            if not own.joined:
                with suppress(Conflict):
                    client.join(game, secrets.token_hex(16))
            elif view.to_move == name and not own.resigned:
                state = sample_state(view, pack, Random(0))
                lost = lost and view.phase in ("action", "upgrade")
                move = default_move(state)
                try:
                    if not lost:
                        move = legal_answer(state, bot.choose(view, legal_moves(state)))
                except BotFault as error:
                    tell(f"Move {view.move + 1}: {error}; default moves finish the turn.")
                    lost = True
                _send(client, view, str(move))
            else:
                next((event for event in news if event.seq > view.seq), None)
            view = client.view(game)
    return view


def _send(client: Client, view: View, move: str) -> None:
    try:
        client.move(view.game, move, at=view.move)
    except Conflict:
        # The clock moved first, or another copy of this bot did.
        pass
    except IllegalMove as error:
        if error.code != "game-over":
            raise
