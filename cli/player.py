"""`littletown player`: people and programs that last beyond one game."""

from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.session import JsonOption, print_json, say, settings, tell, with_referee
from littletown.cli.tournament.session import LOCAL_URL, BaseUrl
from littletown.events.errors import quoted
from littletown.projections.story import moment

if TYPE_CHECKING:
    from littletown.projections.profile import Profile
    from littletown.services.client.wire import PlayerToken
    from littletown.services.referee import Referee

PlayerArgument = Annotated[
    str, typer.Argument(metavar="PLAYER", help="A player's id, their ref, or the name you gave.")
]
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="What others see.")]


def new(
    name: NameArgument,
    ref: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Their id in your own system.")
    ] = None,
    url: BaseUrl = LOCAL_URL,
    as_json: JsonOption = False,
) -> None:
    """Make a player, and print their link. It can't be shown again."""
    issued = with_referee(lambda referee: referee.players.create(name, ref=ref))
    print_link(issued.with_link(url), as_json=as_json)


def list_players(as_json: JsonOption = False) -> None:
    """List the players, the newest first."""
    from littletown.projections.summary import LONGEST_PAGE
    from littletown.services.store.directory import Directory

    async def everyone(referee: "Referee") -> list["Profile"]:
        directory = Directory(referee.journal, settings().data_dir)
        page = await directory.players(LONGEST_PAGE)
        found = list(page.players)
        while page.next:
            page = await directory.players(LONGEST_PAGE, page.next)
            found += page.players
        return found

    print_profiles(with_referee(everyone), as_json=as_json)


def show(player: PlayerArgument, as_json: JsonOption = False) -> None:
    """Show a player's rating and record."""
    from littletown.services.store.directory import OPERATOR, Directory

    async def profile(referee: "Referee") -> "Profile":
        id = (await referee.players.find(player)).id
        return await Directory(referee.journal, settings().data_dir).player(id, reader=OPERATOR)

    print_profile(with_referee(profile), as_json=as_json)


def link(player: PlayerArgument, url: BaseUrl = LOCAL_URL, as_json: JsonOption = False) -> None:
    """Print a new link for a player. The old link and token stop working."""

    async def replaced(referee: "Referee") -> "PlayerToken":
        id = (await referee.players.find(player)).id
        return (await referee.players.replace_token(id)).with_link(url)

    print_link(with_referee(replaced), as_json=as_json)


def rename(player: PlayerArgument, name: NameArgument) -> None:
    """Change a player's name. Games that exist keep the old one."""

    async def renamed(referee: "Referee") -> str:
        old = await referee.players.find(player)
        new = await referee.players.rename(old.id, name, by_operator=True)
        return f"The player {old.id}, {quoted(old.name)}, is now {quoted(new.name)}."

    say(with_referee(renamed))


def print_link(issued: "PlayerToken", *, as_json: bool) -> None:
    if as_json:
        print_json(issued)
    else:
        say(issued.link)
        tell(f"Give it only to {issued.name}, who is the player {issued.player}.")


def print_profiles(profiles: list["Profile"], *, as_json: bool) -> None:
    if as_json:
        print_json(profiles)
    elif profiles:
        say(f"{'player':12}  rating  games   wins  name")
        say("\n".join(map(_line, profiles)))
    else:
        tell("No players yet. Try `littletown player new NAME`.")


def print_profile(profile: "Profile", *, as_json: bool) -> None:
    if as_json:
        print_json(profile)
        return
    record = profile.record
    rows = {
        "name": profile.name,
        "player": profile.player,
        "ref": profile.ref,
        "since": f"{moment(profile.created)[:16]} UTC",
        "rating": f"{profile.rating:.2f} ± {profile.uncertainty:.2f}",
        "games": f"{record.games}: {record.wins} won, {record.ties} tied, {record.losses} lost",
        "resigned": record.resigned or None,
        "best score": record.best_score,
    }
    say("\n".join(f"{label:10}  {value}" for label, value in rows.items() if value is not None))


def _line(profile: "Profile") -> str:
    """The name comes last, where its width can't upset the columns."""
    record, ref = profile.record, "" if profile.ref is None else f" (ref {profile.ref})"
    numbers = f"{profile.rating:6.2f}  {record.games:5}  {record.wins:5}"
    return f"{profile.player}  {numbers}  {profile.name}{ref}"
