"""`littletown list`: the stored games."""

from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from littletown.cli.remote import ServerOption, TokenOption, connected, is_remote
from littletown.cli.session import JsonOption, print_json, say, settings, tell, with_referee
from littletown.events.errors import InvalidInput, quoted
from littletown.projections.story import moment

if TYPE_CHECKING:
    from littletown.projections.summary import Summary
    from littletown.services.referee import Referee


def list_games(
    status: Annotated[
        Literal["waiting", "playing", "finished"] | None,
        typer.Option(case_sensitive=False, help="Only these."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player's games, by name or id.")
    ] = None,
    q: Annotated[
        str | None,
        typer.Option("--search", "-q", metavar="TEXT", help="Only with this in a player's name."),
    ] = None,
    tournament: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this tournament's games.")
    ] = None,
    forks: Annotated[
        bool | None, typer.Option("--forks/--no-forks", help="Only forks, or none.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Only those that moved or ended since then, such as 2026-03-01T18:00 (UTC).",
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="Only the newest N.")
    ] = None,
    as_json: JsonOption = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """List the games, the newest first."""
    filters: dict[str, Any] = {"status": status, "player": player, "q": q, "forks": forks}
    filters |= {"tournament": tournament, "since": None if since is None else _time_ms(since)}

    async def from_directory(referee: "Referee") -> list["Summary"]:
        from littletown.projections.summary import LONGEST_PAGE
        from littletown.services.store.directory import OPERATOR, Directory

        directory = Directory(referee.journal, settings().data_dir)
        size = min(limit or LONGEST_PAGE, LONGEST_PAGE)
        page = await directory.page(limit=size, reader=OPERATOR, **filters)
        found = list(page.games)
        while page.next and (limit is None or len(found) < limit):
            page = await directory.page(limit=size, after=page.next, reader=OPERATOR, **filters)
            found += page.games
        return found[:limit]

    given = {name: value for name, value in filters.items() if value is not None}
    if is_remote(server, token):
        with connected(server, token) as client:
            games = list(islice(client.games(**given), limit))
    else:
        games = with_referee(from_directory)
    if as_json:
        print_json(games)
    elif games:
        say(f"{'game':12}  {'created (UTC)':16}  {'variant':8}  {'state':8}  players")
        say("\n".join(map(_line, games)))
    else:
        tell("No game fits." if given else "No games yet. Try `littletown demo`.")


def _time_ms(text: str) -> int:
    """From ISO 8601, which is in UTC unless it has an offset, or from milliseconds since 1970."""
    text = text.strip()
    try:
        # With eight digits it is a date, such as 20260301.
        if text.isdecimal() and len(text) != 8:
            return int(text)
        time = datetime.fromisoformat(text)
    except ValueError:
        raise InvalidInput(
            "bad-time", f"{quoted(text)} is not a time; write 2026-03-01 or 2026-03-01T18:00"
        ) from None
    return max(0, round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000))


def _line(game: "Summary") -> str:
    """The names come last, where their widths can't upset the columns."""
    created = moment(game.created)[:16] if game.created else "-"
    state = f"round {game.round}" if game.status == "playing" else game.status
    players = ", ".join(
        player.name
        + ("" if game.status == "waiting" else f" {player.score}")
        + (" (won)" if player.name in game.winners else "")
        + (" (resigned)" if player.resigned else "")
        + (" (to move)" if player.name == game.to_move else "")
        for player in game.players
    )
    state = "aborted" if game.aborted else "paused" if game.paused else state
    return f"{game.game}  {created:16}  {game.variant:8}  {state:8}  {players}"
