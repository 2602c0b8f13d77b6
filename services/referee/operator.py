"""The commands of whoever has the store itself, and so needs no token."""

import shlex
from collections.abc import Sequence

from littletown.aggregate.game.log import Log
from littletown.events.errors import Conflict, Forbidden
from littletown.events.records import PLAYER, Forked, Moved, TimedOut
from littletown.projections.feed import event
from littletown.services.referee.referee import Accepted, Referee
from littletown.services.referee.seats import Seats


async def make_moves(
    referee: Referee, game: str, notations: Sequence[str], *, by: str | None, at: int | None
) -> list[Accepted]:
    """They are the operator's word, so they are never signed, and a seat that signs refuses them.

    After a time-out they need `by` or `at`, or a late move would be made for the next player.
    """
    if by is None:
        log = await referee.settle(game)
        if at != log.table.moves:
            _check_not_late(log)
        at = log.table.moves if at is None else at
    try:
        return await referee.moves(game, notations, by=by, at=at)
    except Forbidden as error:
        if error.code == "signature-required":
            error.message += (
                ". The operator can't sign for a player: they move with --server and their token"
            )
        raise


def _check_not_late(log: Log) -> None:
    """Refuses if a clock has run out since a player last moved."""
    for record in reversed(log.records):
        body, state = record.body, log.table.state
        if isinstance(body, Forked) or (
            isinstance(body, Moved) and record.actor.startswith(PLAYER)
        ):
            return
        if isinstance(body, TimedOut) and state:
            late = event(record, log.prefix(record.seq + 1).table).by
            cause = f"{late} ran out of time, and the referee finished that turn instead"
            if log.table.status == "playing":
                name = state.player.name
                cause += f"; to move for {name}, add --as {shlex.quote(name)}"
            raise Conflict("stale", cause)


async def load_for_audit(referee: Referee, prefix: str) -> Log:
    """Seals a finished game first: a referee may have stopped between its last move and seal."""
    log = await referee.load(await referee.store.find(prefix))
    return await referee.settle(log.id) if log.table.status == "finished" else log


async def replace_seat_token(referee: Referee, game: str, name: str) -> str:
    player = (await referee.load(game)).table.player_named(name)
    return (await Seats(referee.journal).issue(game, [player]))[player]
