"""`littletown move`: play."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.aggregate.views.view import View, view
from littletown.cli.completion import complete_game, complete_move
from littletown.cli.remote import (
    KeyFileOption,
    NewKeyOption,
    ServerOption,
    SignOption,
    TokenOption,
    check_seat,
    is_remote,
    remote_game,
    signing,
)
from littletown.cli.session import is_file, print_json, say, with_referee
from littletown.events.errors import InvalidInput, InvalidMove, LittleTownError, quoted
from littletown.events.notation import parse_move
from littletown.events.records import Receipt
from littletown.projections.feed import Event, events

if TYPE_CHECKING:
    from littletown.services.client.blocking import Client
    from littletown.services.referee import Referee

Outcome = tuple[list[Receipt], list[Event], View]
"""A receipt for each move, all that happened since the first, and where that leaves the game."""


def move(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A game's id, or the start of one.", autocompletion=complete_game
        ),
    ],
    notations: Annotated[
        list[str],
        typer.Argument(
            metavar="MOVE",
            help='Each in quotes: "gather C2" "use B3" end.',
            autocompletion=complete_move,
        ),
    ],
    mover: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Only if it is this player's turn.")
    ] = None,
    at: Annotated[
        int | None, typer.Option(metavar="N", help="Only if exactly N moves were made so far.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each move, with its receipt.")
    ] = False,
    server: ServerOption = None,
    token: TokenOption = None,
    sign: SignOption = None,
    key_file: KeyFileOption = None,
    new_key: NewKeyOption = False,
) -> None:
    """Make moves. All are checked before the first is written, and no `end` is implied."""
    _check_quotes(notations)
    options = signing(server, sign, key_file, new_key)
    if is_remote(server, token):
        with remote_game(server, token, game, **options) as (client, id):
            _play_remotely(client, id, notations, mover, at, as_json=as_json)
        return
    if is_file(game):
        raise InvalidInput(
            "not-stored",
            f"{quoted(game, 200)} is a file's name, and a file is never changed; "
            "`littletown import` it first, then move in the game whose id that prints",
        )

    from littletown.services.referee.operator import make_moves

    async def play(referee: "Referee") -> Outcome:
        id = await referee.store.find(game)
        accepted = await make_moves(referee, id, notations, by=mover, at=at)
        log = await referee.load(id)
        told = list(events(log, accepted[0].record.seq - 1))
        return [each.receipt for each in accepted], told, view(log.table)

    _report(*with_referee(play), as_json=as_json)


def _play_remotely(
    client: "Client",
    id: str,
    notations: list[str],
    mover: str | None,
    at: int | None,
    *,
    as_json: bool,
) -> None:
    """A server takes one move at a time, so only their notation can be checked beforehand."""
    for notation in notations:
        parse_move(notation)
    seen = client.view(id)
    check_seat(mover, seen)
    at = seen.move if at is None else at
    receipts: list[Receipt] = []
    try:
        for notation in notations:
            played = client.move(id, notation, at)
            receipts.append(played.receipt)
            at = played.move
    except LittleTownError as error:
        if receipts:
            error.message += f"; only {len(receipts)} of these moves could be made"
        raise
    finally:
        if receipts:
            told = client.history(id, receipts[0].seq - 1)
            _report(receipts, told, client.view(id), as_json=as_json)


def _check_quotes(notations: list[str]) -> None:
    """`move GAME gather C2` is two arguments, and neither is a move."""
    try:
        parse_move(notations[0])
    except InvalidMove as error:
        for length in range(min(len(notations), 20), 1, -1):
            with suppress(InvalidMove):
                whole = parse_move(" ".join(notations[:length]))
                error.message = f'each argument is one move, so put it in quotes: "{whole}"'
                break
        raise


def _report(receipts: list[Receipt], told: list[Event], seen: View, *, as_json: bool) -> None:
    if as_json:
        by_seq = {event.seq: event for event in told}
        for receipt in receipts:
            event = by_seq[receipt.seq]
            made = {"move": event.move, "played": event.played, "by": event.by}
            print_json({**made, "text": event.text, "receipt": receipt})
        return
    from littletown.cli.render.position import situation

    for event in told:
        say(event.text)
    if seen.status == "playing":
        say("".join(text for text, _ in situation(seen)) + ".")
