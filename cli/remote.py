"""The flags that send a command to someone else's server, and the client that they give."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from littletown.cli.session import given_flags, is_file, settings
from littletown.events.errors import Forbidden, quoted
from littletown.events.text import name_key

if TYPE_CHECKING:
    from littletown.aggregate.views.view import View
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
        help="Your token there. Or LITTLETOWN_TOKEN.",
        rich_help_panel="Remote",
    ),
]
SignOption = Annotated[
    bool | None,
    typer.Option(
        "--sign/--no-sign",
        help="Sign with your key. By default a player's token does, and a seat's does not.",
        show_default=False,
        rich_help_panel="Remote",
    ),
]
KeyFileOption = Annotated[
    Path | None,
    typer.Option(
        "--key-file",
        metavar="FILE",
        help="Your key, if not in the data directory. Or LITTLETOWN_PLAYER_KEY_FILE.",
        readable=False,
        rich_help_panel="Remote",
    ),
]
NewKeyOption = Annotated[
    bool,
    typer.Option(
        "--new-key",
        help="Your old key is lost: add this one on your token alone. The log will say so.",
        rich_help_panel="Remote",
    ),
]


def is_remote(server: str | None, token: str | None) -> bool:
    if token is not None and server is None:
        raise typer.BadParameter("it goes with --server", param_hint="--token")
    return server is not None


def signing(
    server: str | None, sign: bool | None, key_file: Path | None, new_key: bool
) -> dict[str, Any]:
    """The client's options for the signing flags. Naming a key, or a new one, implies --sign."""
    flags = {"--sign": sign, "--key-file": key_file, "--new-key": new_key}
    given = next((flag for flag, value in flags.items() if value), None)
    if given and server is None:
        raise typer.BadParameter("only what is sent to a --server is signed", param_hint=given)
    if given and sign is False:
        raise typer.BadParameter("it can't go with --no-sign", param_hint=given)
    return {"sign": True if given else sign, "key_file": key_path(key_file), "new_key": new_key}


def key_path(key_file: Path | None) -> Path | None:
    """The key's file as far as the flags name it. The client knows the variables and defaults."""
    if "data_dir" not in given_flags():
        return key_file
    from littletown.services.client.key_file import player_key_file

    return player_key_file(key_file, settings().data_dir)


def check_seat(name: str | None, seen: "View") -> None:
    """On a server the token says who is asking, and `--as` can only agree with it."""
    if name is not None and name_key(name) != name_key(seen.viewer or ""):
        whose = f"this token is {seen.viewer}'s" if seen.viewer else "no seat's token was given"
        raise Forbidden("wrong-seat", f"--as {quoted(name)} needs that seat's token, and {whose}")


def given_token(token: str | None) -> str | None:
    return token or os.environ.get("LITTLETOWN_TOKEN") or None


def connected(server: str | None, token: str | None, **options: Any) -> "Client":
    return _client(server, given_token(token), **options)


def spectator(server: str | None) -> "Client":
    return _client(server, None)


def _client(server: str | None, token: str | None, **options: Any) -> "Client":
    from littletown.services.client.blocking import Client

    return Client(server or "", token, **options)


@contextmanager
def remote_game(
    server: str | None, token: str | None, game: str, **options: Any
) -> Iterator[tuple["Client", str]]:
    """The client, and the whole id of the game that starts with `game`."""
    if is_file(game) and game.strip("0123456789abcdef"):
        raise typer.BadParameter("with --server it is a game's id, not a file", param_hint="GAME")
    with connected(server, token, **options) as client:
        yield client, client.find(game)
