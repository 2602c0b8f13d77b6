"""uvicorn's httptools protocol, with the limits that it lacks on size, time and connections."""

import asyncio
from typing import Any, cast

import msgspec
from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from littletown.events import limits
from littletown.services.client.wire import problem
from littletown.services.server.http.handover import hand_over
from littletown.services.server.http.problems import MEDIA_TYPE
from littletown.services.server.service import Service

SENDING_SECONDS = 15.0
"""A request's headers, and then its body, each have at least this long and at most twice it."""
_LINGER_SECONDS = 1.0


class _JoiningTransport:
    """Sends an answer's head with its body. uvicorn writes each, which costs a packet for each."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        # A feed states no length, and its body may be long in coming.
        if not self._head and data[:10] == b"HTTP/1.1 2" and b"\ncontent-length:" in data:
            self._head = data
        else:
            data, self._head = self._head + data, b""
            self._transport.write(data)

    def flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()


class BoundedProtocol(HttpToolsProtocol):
    _head_bytes: int | None = 0
    """How much has come of this request's headers, or None once they are whole."""

    def __init__(self, service: Service, handed: bytes = b"", **options: Any) -> None:
        """`handed` is what another worker has read from this connection."""
        super().__init__(**options)
        self._service = service
        self._handed = handed
        self._admitted = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._joining = _JoiningTransport(transport)
        self.transport = cast(asyncio.Transport, self._joining)
        if self._service.quotas.is_full and not self._handed:
            self._turn_away()
            return
        self._admitted = True
        self._service.quotas.count_connection(1)
        self._timer = self.loop.call_later(SENDING_SECONDS, self._check_pace, self._awaited())
        self.data_received(self._handed)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        if self._admitted:
            self._service.quotas.count_connection(-1)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        siblings = self._service.quotas.siblings
        if siblings.inboxes and self._is_idle() and hand_over(siblings, self.transport, data):
            return
        while data and self._admitted and not self.transport.is_closing():
            room = len(data)
            if self._head_bytes is not None:
                room = min(room, limits.REQUEST_BYTES - self._head_bytes)
                self._head_bytes += room
            try:
                self.parser.feed_data(data[:room])
                data = data[room:]
            except HttpParserUpgrade as offer:
                data = self._decline_upgrade() + data[offer.args[0] :]
            except HttpParserError:
                self._refuse(400, "not-http", "the request is not well-formed HTTP/1.1")
            if self._head_bytes == limits.REQUEST_BYTES:
                most = f"{limits.REQUEST_BYTES:,}"
                self._refuse(431, "too-large", f"a request's headers have at most {most} bytes")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._joining.flush()
        super().on_response_complete()

    def _decline_upgrade(self) -> bytes:
        """The head without its Upgrade header, to parse again. With it, the body is skipped."""
        method = self.parser.get_method()
        if method == b"CONNECT":
            self._refuse(400, "not-http", "this is no proxy")
        self.parser = HttpRequestParser(self)
        headers = (b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade")
        return b"%b %b HTTP/1.1\r\n%b\r\n" % (method, self.url, b"".join(headers))

    def _is_idle(self) -> bool:
        """Whether every request so far is read and answered, and no other has begun."""
        if not self._admitted or self._head_bytes != 0:
            return False
        cycle = self.cycle
        return cycle is None or (cycle.response_complete and cycle.scope is self.scope)

    def _awaited(self) -> object:
        """Identifies the head or body that is arriving. It is None between requests."""
        between = self._head_bytes == 0 and self.cycle is not None
        return None if between else (self.cycle, self._head_bytes is None)

    def _check_pace(self, before: object) -> None:
        # One repeating timer for a connection is cheaper than a timer for each request.
        awaited = self._awaited()
        if awaited is not None and awaited == before:
            self._refuse(408, "too-slow", "the request took too long to arrive")
        else:
            self._timer = self.loop.call_later(SENDING_SECONDS, self._check_pace, awaited)

    def _turn_away(self) -> None:
        self._service.metrics.answered("http", "none", 503, 0)
        detail = "this server has too many connections; try again later"
        self.transport.write(_last_answer(503, "busy", detail, "retry-after: 1\r\n"))
        # Closed with its request unread, it would be reset, and the caller could lose the answer.
        self._timer = self.loop.call_later(_LINGER_SECONDS, self.transport.close)

    def _refuse(self, status: int, code: str, detail: str) -> None:
        if not self.transport.is_closing():
            self.transport.write(_last_answer(status, code, detail))
            self.transport.close()


def _last_answer(status: int, code: str, detail: str, headers: str = "") -> bytes:
    refusal = problem(status, code, detail)
    body = msgspec.json.encode(refusal)
    head = (
        f"HTTP/1.1 {status} {refusal.title}\r\ncontent-type: {MEDIA_TYPE}\r\n{headers}"
        f"content-length: {len(body)}\r\nconnection: close\r\n\r\n"
    )
    return head.encode() + body
