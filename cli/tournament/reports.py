"""Looking at tournaments, and publishing one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import JsonOption, print_bytes, print_json, settings, tell, with_referee
from littletown.cli.tournament.session import Name, load, with_tournament

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.projections.tournament_view import TournamentSummary, TournamentView
    from littletown.services.referee import Referee
    from littletown.services.tournaments.director import Director


def list_(as_json: JsonOption = False) -> None:
    """List the tournaments, newest first."""
    from littletown.cli.render.tournament import print_list
    from littletown.services.store.directory import Directory
    from littletown.services.tournaments.director import Director

    async def summaries(referee: "Referee") -> list["TournamentSummary"]:
        director = Director(referee, Directory(referee.journal, settings().data_dir))
        for each in await director.directory.tournaments():
            if each.status == "playing":
                await director.catch_up(each.tournament)
        return await director.directory.tournaments()

    found = with_referee(summaries)
    if as_json:
        print_json(found)
    elif found:
        print_list(found)
    else:
        tell("There are no tournaments yet. Start one with `littletown tournament new`.")


def show(
    name: Name,
    round: Annotated[int | None, typer.Option(metavar="N", help="Instead of the latest.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a round's tables and results, and the director's rulings."""
    from littletown.cli.render.tournament import print_tables
    from littletown.projections.tournament_view import tournament_view, with_live

    async def look(director: "Director", tournament: "Tournament") -> "TournamentView":
        live = await director.live(tournament.id)
        return with_live(tournament_view(tournament, round), live)

    view = with_tournament(name, look)
    if as_json:
        print_json(view)
    else:
        print_tables(view, rulings=True)


def standings(
    name: Name,
    as_json: JsonOption = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Show the standings, with tie-breaks and ratings."""
    from littletown.cli.render.tournament import print_standings
    from littletown.projections.tournament_view import rated_standings, tournament_view
    from littletown.services.tournaments.standings_csv import standings_csv

    if as_json and as_csv:
        raise typer.BadParameter("give --json or --csv, not both")
    tournament = load(name)
    if as_json:
        print_json(rated_standings(tournament))
    elif as_csv:
        typer.echo(standings_csv(rated_standings(tournament)).encode(), nl=False)
    else:
        print_standings(tournament_view(tournament))


def export(
    name: Name,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A zip file, or - for stdout.")
    ],
) -> None:
    """Write one signed archive, which `littletown verify` checks with no server."""
    from littletown.aggregate.tournament.pairing import status
    from littletown.services.files.disk import write_whole
    from littletown.services.tournaments.export import write_archive

    async def write(director: "Director", tournament: "Tournament") -> None:
        archive, piped = await write_archive(director, tournament.id), str(output) == "-"
        if piped:
            print_bytes(archive)
        else:
            write_whole(output, archive)
        where = "the archive" if piped else output
        tell(f"Wrote {where}, signed by the key {director.referee.key.public}.")
        if status(tournament) != "finished":
            tell(f"{tournament.name} has not finished. Tables that are still open are left out.")

    with_tournament(name, write)
