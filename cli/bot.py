"""`littletown bot`: let a bot play on a server."""

import math
import time
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.bot_options import SecondsOption
from littletown.cli.remote import (
    KeyFileOption,
    NewKeyOption,
    ServerOption,
    SignOption,
    TokenOption,
    given_token,
    signing,
)
from littletown.cli.session import JsonOption, print_json, run, say, tell
from littletown.events.errors import Forbidden

if TYPE_CHECKING:
    from littletown.aggregate.views.view import View

_REMINDER_SECONDS = 60


def bot(
    server: ServerOption = None,
    token: TokenOption = None,
    bot: Annotated[
        str,
        typer.Option(
            "--bot",
            metavar="BOT",
            help="random, greedy, search, expert, FILE.py:CLASS, MODULE:CLASS or exec:COMMAND.",
        ),
    ] = "greedy",
    seconds: SecondsOption = None,
    games: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="With a player's token: stop when N have ended."),
    ] = None,
    json: JsonOption = False,
    sign: SignOption = None,
    key_file: KeyFileOption = None,
    new_key: NewKeyOption = False,
) -> None:
    """Let a bot on this machine play on a server: one seat, or all of a player's games."""
    from littletown.services.bots import check_bot
    from littletown.services.bots.bot import SECONDS
    from littletown.services.bots.remote import RemoteBot
    from littletown.services.bots.remote_player import play_all_games
    from littletown.services.client.asynchronous import AsyncClient

    if server is None:
        raise typer.BadParameter("say where the game is", param_hint="--server")
    options = signing(server, sign, key_file, new_key)
    spec = check_bot(bot, allow_code=True)

    async def play() -> None:
        async with AsyncClient(
            server, given_token(token), patience=math.inf, on_retry=_Outages().tell, **options
        ) as client:
            me = await client.me()
            remote = RemoteBot(client, spec, seconds or SECONDS, tell)
            if me.game:
                _report(await remote.play_seat(me.game), json)
            elif me.player:
                # A key that can't be used stops the bot now, and not at its first game.
                signs = "unsigned" if sign is False else f"with the key {await client.player_key()}"
                tell(f"Playing all games of {me.name}, {signs}.")
                await play_all_games(remote, lambda end: _report(end, json, named=True), games)
            else:
                raise Forbidden("not-a-seat", "a bot needs the token of a seat or of a player")

    run(play())


class _Outages:
    """Says that the server is away, but not at every try."""

    def __init__(self) -> None:
        self._told = -math.inf

    def tell(self, error: Exception) -> None:
        if time.monotonic() - self._told > _REMINDER_SECONDS:
            self._told = time.monotonic()
            tell(f"Trying again: {error}.")


def _report(end: "View", json: bool, *, named: bool = False) -> None:
    from littletown.cli.render.position import situation

    if json:
        print_json(end)
    else:
        scores = ", ".join(f"{player.name} {player.score}" for player in end.players)
        result = f"{''.join(text for text, _ in situation(end))} ({scores})."
        say(f"{end.game}: {result}" if named else result)
