"""What entrants are handed: their links and their receipts."""

from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import JsonOption, print_json, tell
from littletown.cli.tournament.session import LOCAL_URL, BaseUrl, Name, Player, with_tournament

if TYPE_CHECKING:
    from littletown.aggregate.tournament.state import Tournament
    from littletown.services.tournaments.director import Director


def sheet(
    name: Name,
    lost: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="Replace this one. All their earlier links end."),
    ] = None,
    url: BaseUrl = LOCAL_URL,
    as_json: JsonOption = False,
) -> None:
    """Print each entrant's one link for the whole event. Printing it again changes none."""
    from littletown.cli.render.tournament import print_sheet
    from littletown.services.tournaments.link_sheet import entrant_tokens, link_sheet, replace_lost

    async def show(director: "Director", tournament: "Tournament") -> None:
        if lost is None:
            tokens = await entrant_tokens(director.referee, tournament)
        else:
            tokens = [await replace_lost(director.referee, tournament, lost)]
            tell(
                f"All earlier links of {tokens[0].name} have ended, in other events too, "
                "except those to single games: `links` replaces those."
            )
        found = await link_sheet(tournament, tokens, url)
        if as_json:
            print_json(found)
        elif found.links:
            print_sheet(found.links)
            tell(f"Each link is one entrant's secret. Everyone can watch at {found.page}")
        else:
            tell("Bots play for every entrant, so there are no links.")

    with_tournament(name, show)


def links(
    name: Name,
    players: Annotated[
        list[str] | None, typer.Argument(metavar="PLAYER", help="Who needs a new link.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--all", help="For every open table.")] = False,
    url: BaseUrl = LOCAL_URL,
    as_json: JsonOption = False,
) -> None:
    """Print new links to this round's games. Those players' old ones stop working."""
    from littletown.cli.render.tournament import print_links
    from littletown.services.tournaments.links import as_links

    if everyone == bool(players):
        raise typer.BadParameter("name the players who need a new link, or give --all")

    async def issue(director: "Director", tournament: "Tournament") -> None:
        tokens = await director.issue_tokens(tournament, players or None)
        if as_json:
            print_json(as_links(tokens, url))
        elif tokens:
            print_links(as_links(tokens, url))
        else:
            tell("Nobody has a game to play by link now.")

    with_tournament(name, issue)


def receipts(name: Name, player: Player) -> None:
    """Print an entrant's signed receipts as JSON, for `littletown verify --receipt`."""
    print_json(with_tournament(name, lambda director, found: director.receipts(found.id, player)))
