"""`littletown log`: the records, in words."""

from collections.abc import Callable, Iterable
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.remote import ServerOption, TokenOption, is_remote, remote_game
from littletown.cli.session import (
    GameArgument,
    is_file,
    open_game,
    print_json,
    say,
    with_referee,
)
from littletown.projections.feed import Event, events
from littletown.projections.story import moment

if TYPE_CHECKING:
    from littletown.services.referee import Referee


def log(
    game: GameArgument,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Wait for more, until the game has ended.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each record.")
    ] = False,
    server: ServerOption = None,
    token: TokenOption = None,
) -> None:
    """Tell each record in words, as a spectator may know it."""

    def report(told: Iterable[Event]) -> None:
        for event in told:
            print_json(event) if as_json else say(_line(event))

    if is_remote(server, token):
        with remote_game(server, token, game) as (client, id):
            report(client.follow(id) if follow else client.history(id))
    elif follow and not is_file(game):
        with_referee(lambda referee: _follow(referee, game, report), lasting=True)
    else:
        report(events(open_game(game)))


async def _follow(referee: "Referee", game: str, report: Callable[[Iterable[Event]], None]) -> None:
    id = await referee.store.find(game)
    last = await referee.journal.last(f"game.{id}")
    assert last
    told = -1
    # It starts with the last message, so that there is one to wake it for the records so far.
    async with aclosing(referee.journal.follow(f"game.{id}", after=last.sequence - 1)) as entries:
        async for _ in entries:
            log = await referee.load(id)
            report(events(log, told))
            told = log.table.seq
            if log.table.sealed:
                return


def _line(event: Event) -> str:
    when = f"{moment(event.time)}  " if event.time else ""
    played = f"  [move {event.move}: {event.played}]" if event.played else ""
    return f"{event.seq:>4}  {when}{event.text}{played}{'  [signed]' if event.signed else ''}"
