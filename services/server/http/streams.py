"""A feed as the answer to a request."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from litestar.response import Stream

from littletown.services.server.http.callers import (
    Connection,
    caller_of,
    service_of,
    until_answered,
)

EVENTS = "text/event-stream"
_UNBUFFERED = {"X-Accel-Buffering": "no"}


async def feed_response(request: Connection, frames: AsyncGenerator[bytes, None]) -> Stream:
    """It counts against the caller's open feeds, and ends when their token is replaced."""
    service, caller, held = service_of(request), caller_of(request), until_answered(request)
    await held.enter_async_context(aclosing(frames))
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
