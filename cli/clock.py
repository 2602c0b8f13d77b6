"""`littletown clock`: pause a game, resume it, or give a player more time."""

from typing import Annotated, Literal

import typer

from littletown.cli.new import milliseconds
from littletown.cli.remote import ServerOption, TokenOption, is_remote
from littletown.cli.seats import StoredGame, write_locally, write_remotely
from littletown.events.errors import quoted


def clock(
    game: StoredGame,
    action: Annotated[
        Literal["pause", "resume", "add"],
        typer.Argument(metavar="ACTION", case_sensitive=False),
    ],
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Who gets the time.")] = None,
    time: Annotated[
        str | None, typer.Argument(metavar="TIME", help="How much: 5m, in s, m, h or d.")
    ] = None,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Pause a game, resume it, or add to a player's time. Each is a record in the log."""
    if action != "add" and name is not None:
        raise typer.BadParameter(f"{action} is for the whole game, and takes no name")
    if action == "add" and (name is None or time is None):
        raise typer.BadParameter("say who gets how much, as in: add Ada 5m")
    arguments = (name, _as_time(time)) if time is not None else ()
    # The client and the referee have these methods alike.
    method = "add_time" if action == "add" else action
    if is_remote(server, token):
        write_remotely(
            server, token, game, None, lambda client, id: getattr(client, method)(id, *arguments)
        )
    else:
        write_locally(game, lambda referee, id: getattr(referee, method)(id, *arguments))


def _as_time(time: str) -> int:
    if (found := milliseconds(time, "m")) is None:
        raise typer.BadParameter(
            f"it looks like 5m, in s, m, h or d, not {quoted(time)}", param_hint="TIME"
        )
    return found
