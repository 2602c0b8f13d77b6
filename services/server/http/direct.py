"""A short cut past Litestar for a well-formed move, since routing costs as much as refereeing.

Whatever is unusual about a request sends it to the router, which alone words those refusals.
"""

import re
from typing import Any

import msgspec
from litestar.types import ASGIApp

from littletown.events import limits
from littletown.services.client import wire
from littletown.services.server.http.problems import send_json, send_problem

_ROUTE = "/v1/games/{id}/moves"
_PATH = re.compile(_ROUTE.format(id="([0-9a-f]{12})"))
_JSON = [(b"content-type", b"application/json")]
_decode = msgspec.json.Decoder(wire.NewMove).decode


class DirectMoves:
    """It goes inside the gate, which has admitted the caller and logs the answer."""

    def __init__(self, router: ASGIApp) -> None:
        self._router = router

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        path = scope["method"] == "POST" and _PATH.fullmatch(scope["path"])
        if not path or not _is_plain(scope, headers := dict(scope["headers"])):
            return await self._router(scope, receive, send)
        message = await receive()
        if (asked := _move_in(message)) is None:
            return await self._router(scope, _with_first(message, receive), send)
        scope["path_template"], state = _ROUTE, scope["state"]
        key = None if (sent := headers.get(b"idempotency-key")) is None else sent.decode("latin-1")
        try:
            played = await state["service"].move(state["caller"], path[1], asked, key)
        except Exception as error:
            return await send_problem(scope, send, error)
        return await send_json(send, 200, played, _JSON)


def _is_plain(scope: Any, headers: dict[bytes, bytes]) -> bool:
    """No header comes twice, and the body has a stated length within the limit."""
    length = int(headers.get(b"content-length", 0))
    return len(headers) == len(scope["headers"]) and 0 < length <= limits.REQUEST_BYTES


def _move_in(message: Any) -> wire.NewMove | None:
    """None unless this is the whole body, and a move."""
    try:
        return None if message.get("more_body", True) else _decode(message["body"])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def _with_first(message: Any, receive: Any) -> Any:
    unread = [message]

    async def receive_again() -> Any:
        return unread.pop() if unread else await receive()

    return receive_again
