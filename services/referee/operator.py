"""The commands of whoever has the store itself, and so needs no token."""

from collections.abc import Sequence

from littletown.aggregate.game.log import Log
from littletown.events.errors import Conflict
from littletown.projections.feed import events
from littletown.services.referee.referee import Accepted, Referee
from littletown.services.referee.seats import Seats


async def make_moves(
    referee: Referee, game: str, notations: Sequence[str], *, by: str | None, at: int | None
) -> list[Accepted]:
    """Without `by`, a time-out refuses the moves, which would else be made for the next player."""
    if by is None:
        known = (await referee.load(game)).table.seq
        for event in events(await referee.settle(game), known):
            if event.kind == "timed_out":
                cause = f"{event.by} ran out of time, and the referee finished that turn instead"
                raise Conflict("stale", cause)
    return await referee.moves(game, notations, by=by, at=at)


async def load_for_audit(referee: Referee, prefix: str) -> Log:
    """Seals a finished game first: a referee may have stopped between its last move and seal."""
    log = await referee.load(await referee.store.find(prefix))
    return await referee.settle(log.id) if log.table.status == "finished" else log


async def replace_seat_token(referee: Referee, game: str, name: str) -> str:
    player = (await referee.load(game)).table.player_named(name)
    return (await Seats(referee.journal).issue(game, [player]))[player]
