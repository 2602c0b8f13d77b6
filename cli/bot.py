"""`littletown bot`: seat a bot on a server."""

from typing import Annotated

import typer

from littletown.cli.bot_options import SecondsOption
from littletown.cli.remote import ServerOption, TokenOption, connected
from littletown.cli.session import JsonOption, print_json, say, tell


def bot(
    server: ServerOption = None,
    token: TokenOption = None,
    bot: Annotated[
        str,
        typer.Option(
            "--bot",
            metavar="BOT",
            help="random, greedy, search, FILE.py:CLASS, MODULE:CLASS or exec:COMMAND.",
        ),
    ] = "greedy",
    seconds: SecondsOption = None,
    json: JsonOption = False,
) -> None:
    """Let a bot on this machine play a seat on a server, until the game ends."""
    from littletown.cli.render.position import situation
    from littletown.services.bots import check_bot
    from littletown.services.bots.bot import SECONDS
    from littletown.services.bots.remote import play_remotely

    if server is None:
        raise typer.BadParameter("say where the game is", param_hint="--server")
    spec = check_bot(bot, allow_code=True)
    with connected(server, token) as client:
        end = play_remotely(client, spec, seconds or SECONDS, tell)
    if json:
        print_json(end)
    else:
        scores = ", ".join(f"{player.name} {player.score}" for player in end.players)
        say(f"{''.join(text for text, _ in situation(end))} ({scores}).")
