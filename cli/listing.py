"""`littletown list`: the stored games."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from littletown.cli.log import moment
from littletown.cli.remote import ServerOption, TokenOption, connected, is_remote
from littletown.cli.session import JsonOption, print_json, say, settings, tell, with_referee

if TYPE_CHECKING:
    from littletown.projections.summary import Summary
    from littletown.services.referee import Referee


def list_games(
    status: Annotated[
        Literal["waiting", "playing", "finished"] | None,
        typer.Option(case_sensitive=False, help="Only these."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player's games.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="Only the newest N.")
    ] = None,
    as_json: JsonOption = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """List the games, the newest first."""

    async def from_directory(referee: "Referee") -> list["Summary"]:
        from littletown.projections.summary import LONGEST_PAGE
        from littletown.services.store.directory import Directory

        directory = Directory(referee.journal, settings().data_dir)
        size = min(limit or LONGEST_PAGE, LONGEST_PAGE)
        page = await directory.page(status, player, size)
        found = list(page.games)
        while page.next and (limit is None or len(found) < limit):
            page = await directory.page(status, player, size, page.next)
            found += page.games
        return found[:limit]

    if is_remote(server, token):
        with connected(server, token) as client:
            games = list(islice(client.games(status=status, player=player), limit))
    else:
        games = with_referee(from_directory)
    if as_json:
        print_json(games)
    elif games:
        say(f"{'game':12}  {'created (UTC)':16}  {'variant':8}  {'state':8}  players")
        say("\n".join(map(_line, games)))
    else:
        tell("No game fits." if status or player else "No games yet. Try `littletown demo`.")


def _line(game: "Summary") -> str:
    """The names come last, where their widths can't upset the columns."""
    created = moment(game.created)[:16] if game.created else "-"
    state = f"round {game.round}" if game.status == "playing" else game.status
    players = ", ".join(
        player.name
        + ("" if game.status == "waiting" else f" {player.score}")
        + (" (won)" if player.name in game.winners else "")
        + (" (to move)" if player.name == game.to_move else "")
        for player in game.players
    )
    state = "aborted" if game.aborted else state
    return f"{game.game}  {created:16}  {game.variant:8}  {state:8}  {players}"
