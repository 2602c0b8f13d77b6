"""`littletown moves`: what may be played."""

from littletown.aggregate.game.table import Table
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.cli.remote import ServerOption, TokenOption, is_remote, remote_game
from littletown.cli.session import AtOption, GameArgument, JsonOption, open_game, print_json


def moves(
    game: GameArgument,
    at: AtOption = None,
    as_json: JsonOption = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """List the legal moves. In a pattern, a|b is a choice, and what is in brackets is optional."""
    if is_remote(server, token):
        with remote_game(server, token, game) as (client, id):
            seen = client.view(id, at)
            legal = client.moves(id, seen.move) if seen.status == "playing" else []
    else:
        table = open_game(game).at(at)
        seen, legal = view(table), notations(table)
    if as_json:
        print_json(legal)
        return
    from littletown.cli.render import print_moves, terminal
    from littletown.cli.render.page import Page
    from littletown.cli.render.position import situation

    page = Page(terminal())
    count = {0: "no legal moves", 1: "1 legal move"}.get(len(legal), f"{len(legal):,} legal moves")
    page.paragraph([*situation(seen), (f" · {count}", "dim")])
    page.print()
    print_moves(legal, page.console)


def notations(table: Table) -> list[str]:
    playing = table.state if table.status == "playing" else None
    return [str(move) for move in legal_moves(playing)] if playing else []
