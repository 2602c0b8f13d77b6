"""`littletown show`: one position."""

from typing import Annotated

import typer

from littletown.aggregate.views.view import view
from littletown.cli.remote import ServerOption, TokenOption, check_seat, is_remote, remote_game
from littletown.cli.session import (
    AsOption,
    AtOption,
    GameArgument,
    JsonOption,
    open_released,
    print_bytes,
    print_json,
)


def show(
    game: GameArgument,
    at: AtOption = None,
    viewer: AsOption = None,
    as_json: JsonOption = False,
    svg: Annotated[bool, typer.Option("--svg", help="Print the position as a picture.")] = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Show the board, the market, the players and where their points came from."""
    if svg and as_json:
        raise typer.BadParameter("choose it or --json, not both", param_hint="--svg")
    if is_remote(server, token):
        with remote_game(server, token, game) as (client, id):
            seen = client.view(id, at)
        check_seat(viewer, seen)
    else:
        log, released = open_released(game)
        seen = view(log.at(at), viewer, released=released)
    if as_json:
        print_json(seen)
        return
    if svg:
        from littletown.services.pages.poster import position_svg

        print_bytes(position_svg(seen).encode())
        return
    from littletown.cli.render import print_view

    print_view(seen)
