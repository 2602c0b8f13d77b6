"""Answers that are made once for all spectators, and what browsers and proxies may keep of them."""

import re
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from litestar import Response
from litestar.openapi.datastructures import ResponseSpec

from littletown.aggregate.game.log import Log
from littletown.services.server.compressed import Compressed
from littletown.services.server.http.callers import Connection, caller_of, service_of

UNCHANGED = {304: ResponseSpec(None, description="You have it: `If-None-Match` names its ETag.")}
_VARY = "Accept-Encoding, Authorization, Littletown-Token"
# Not for longer, since another release draws otherwise. Not `public`, which would let a cache
# hand out what is behind a proxy's login.
_LASTING = "max-age=60"
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


async def game_answer(
    request: Connection,
    log: Log,
    about: Hashable,
    make: Callable[[str | None, bool], Awaitable[bytes]],
    *,
    looking_back: bool = False,
    timed: bool = False,
    lasting: bool = True,
) -> Response[Any]:
    """The JSON that `make(viewer, released)` gives, for a log that this caller has opened.

    It must follow from those, the log and `about`. It is kept only if anyone may see it, so never
    for a seat or a hidden game. If `timed`, it is an object that gets the referee's time as `now`.
    If `lasting`, `about` stays as it is for an address, so a released game's answer can't change.
    """
    service, caller = service_of(request), caller_of(request)
    viewer = await service.viewer(caller, log.id)
    shared = viewer is None and not await service.referee.is_hidden(log)
    kept = service.answers if shared else {}

    released = await service.referee.released(log)
    body = kept.get((log.table.head, released, about))
    if body is None and (viewer is None or log.table.status == "finished"):
        priority = service.priority
        await (priority.looking_back if looking_back else priority.present).turn()
        released = await service.referee.released(log)
    table = log.table
    key, sealed = (table.head, released, about), table.sealed
    ticking = timed and (table.deadline is not None or table.check_in_deadline is not None)
    if body is None and (body := kept.get(key)) is None:
        made = await make(viewer, released)
        body = kept[key] = kept.get(key) or Compressed(made[:-1] if timed else made)

    if not shared or caller.token is not None or ticking:
        policy = "no-store"
    else:
        policy = _LASTING if lasting and released and sealed else "no-cache"
    end = b',"now":%d}' % service.referee.now() if timed else b""
    headers = {"Cache-Control": policy, "Vary": _VARY}
    return encoded_answer(request, body, "application/json", headers, end)


def encoded_answer(
    request: Connection,
    body: Compressed,
    media_type: str,
    headers: dict[str, str],
    end: bytes = b"",
) -> Response[bytes]:
    """In gzip if the caller takes it, or 304 if the caller has it already."""
    headers = {"Vary": "Accept-Encoding", **headers}
    if headers["Cache-Control"] != "no-store":
        headers["ETag"] = body.etag
        if body.etag.removeprefix("W/") in request.headers.get("If-None-Match", ""):
            return Response(b"", status_code=304, headers=headers, media_type=media_type)
    if _GZIP.search(request.headers.get("Accept-Encoding", "")):
        headers["Content-Encoding"] = "gzip"
        return Response(body.gzip(end), headers=headers, media_type=media_type)
    return Response(body.plain(end), headers=headers, media_type=media_type)
