"""The flags that send a command to someone else's server, and the client that they give."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import is_file
from littletown.events.errors import Forbidden, quoted
from littletown.events.text import name_key

if TYPE_CHECKING:
    from littletown.projections.view import View
    from littletown.services.client.blocking import Client

ServerOption = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="URL",
        help="Ask this littletown server. Several may be given, with commas between them.",
        rich_help_panel="Remote",
    ),
]
TokenOption = Annotated[
    str | None,
    typer.Option(
        "--token",
        metavar="TOKEN",
        help="Your seat's token there. Or LITTLETOWN_TOKEN.",
        rich_help_panel="Remote",
    ),
]


def is_remote(server: str | None, token: str | None) -> bool:
    if token is not None and server is None:
        raise typer.BadParameter("it goes with --server", param_hint="--token")
    return server is not None


def check_seat(name: str | None, seen: "View") -> None:
    """On a server the token says who is asking, and `--as` can only agree with it."""
    if name is not None and name_key(name) != name_key(seen.viewer or ""):
        whose = f"this token is {seen.viewer}'s" if seen.viewer else "no seat's token was given"
        raise Forbidden("wrong-seat", f"--as {quoted(name)} needs that seat's token, and {whose}")


def connected(server: str | None, token: str | None) -> "Client":
    return _client(server, token or os.environ.get("LITTLETOWN_TOKEN") or None)


def spectator(server: str | None) -> "Client":
    return _client(server, None)


def _client(server: str | None, token: str | None) -> "Client":
    from littletown.services.client.blocking import Client

    return Client([url.strip() for url in (server or "").split(",")], token)


@contextmanager
def remote_game(server: str | None, token: str | None, game: str) -> Iterator[tuple["Client", str]]:
    """The client, and the whole id of the game that starts with `game`."""
    if is_file(game) and game.strip("0123456789abcdef"):
        raise typer.BadParameter("with --server it is a game's id, not a file", param_hint="GAME")
    with connected(server, token) as client:
        yield client, client.find(game)
