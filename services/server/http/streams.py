"""A feed as the answer to a request."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from litestar.response import Stream

from littletown.aggregate.game.log import Log
from littletown.events.errors import InvalidInput
from littletown.services.server.http.callers import (
    Connection,
    caller_of,
    service_of,
    until_answered,
)
from littletown.services.server.http.crowding import keep_room_for_players

EVENTS = "text/event-stream"
_UNBUFFERED = {"X-Accel-Buffering": "no"}


async def game_feed(
    request: Connection,
    game: str,
    after: int,
    read: Callable[[Log, int], AsyncGenerator[bytes, None]],
) -> Stream:
    """What `read` gives past record `after`, or 204 if that is the seal."""
    log = await service_of(request).open(caller_of(request), game)
    if after > log.table.seq:
        raise InvalidInput("bad-position", f"this game's last record is number {log.table.seq}")
    if after == log.table.seq and log.table.sealed:
        return Stream((), status_code=204)
    return await feed_response(request, read(log, after))


async def feed_response(request: Connection, frames: AsyncGenerator[bytes, None]) -> Stream:
    """It counts against the caller's open feeds, and ends when their token is replaced."""
    service, caller, held = service_of(request), caller_of(request), until_answered(request)
    await held.enter_async_context(aclosing(frames))
    await keep_room_for_players(request)
    if request.scope["state"]["method"] == "HEAD":
        return Stream((), media_type=EVENTS, headers=_UNBUFFERED)
    held.enter_context(service.quotas.feed(caller.account))

    async def while_allowed() -> AsyncGenerator[bytes, None]:
        async for frame in frames:
            if not await service.access.still_holds(caller):
                return
            yield frame

    allowed = await held.enter_async_context(aclosing(while_allowed()))
    return Stream(allowed, media_type=EVENTS, headers=_UNBUFFERED)
