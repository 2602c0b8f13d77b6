"""`littletown player key` and `vouch`: the key with which a player signs on this device."""

from typing import Annotated

import typer

from littletown.cli.remote import KeyFileOption, ServerOption, TokenOption, connected, key_path
from littletown.cli.session import say, tell


def key(key_file: KeyFileOption = None) -> None:
    """Print the public half of the key that signs your moves. It is made on first use."""
    from littletown.cli.key import warn_if_readable
    from littletown.services.client.key_file import load_player_key, player_key_file

    path = player_key_file(key_path(key_file))
    say(load_player_key(path).public)
    warn_if_readable(path)


def vouch(
    key: Annotated[
        str,
        typer.Argument(metavar="KEY", help="The new device's `littletown player key`."),
    ],
    server: ServerOption = None,
    token: TokenOption = None,
    key_file: KeyFileOption = None,
) -> None:
    """On the device that has your key: let another device's key sign for you too."""
    if server is None:
        raise typer.BadParameter("say where you play", param_hint="--server")
    with connected(server, token, key_file=key_path(key_file)) as client:
        client.vouch(key)
    tell("That key can now sign for you, in every game where this one can.")
