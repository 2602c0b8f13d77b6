"""`littletown show`: one position."""

from littletown.cli.session import (
    AsOption,
    AtOption,
    GameArgument,
    JsonOption,
    open_released,
    print_json,
)
from littletown.projections.view import view


def show(
    game: GameArgument,
    at: AtOption = None,
    viewer: AsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the board, the market, the players and where their points came from."""
    log, released = open_released(game)
    seen = view(log.at(at), viewer, released=released)
    if as_json:
        print_json(seen)
        return
    from littletown.cli.render import print_view

    print_view(seen)
