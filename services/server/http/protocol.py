"""uvicorn's fast parser, with limits: alone, it waits for a request however long or slow it is."""

import asyncio

import msgspec
from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from littletown.events import limits
from littletown.services.client.wire import problem
from littletown.services.server.http.problems import MEDIA_TYPE

SENDING_SECONDS = 15.0
"""A request's headers, and then its body, each have at least this long and at most twice it."""


class BoundedProtocol(HttpToolsProtocol):
    _head: int | None = 0
    """How much has come of this request's headers, or None once they are whole."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look = self.loop.call_later(SENDING_SECONDS, self._check_pace, self._awaited())

    def connection_lost(self, exc: Exception | None) -> None:
        self._look.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data and not self.transport.is_closing():
            room = len(data)
            if self._head is not None:
                room = min(room, limits.REQUEST_BYTES - self._head)
                self._head += room
            try:
                self.parser.feed_data(data[:room])
                data = data[room:]
            except HttpParserUpgrade as offer:
                data = self._decline_upgrade() + data[offer.args[0] :]
            except HttpParserError:
                self._refuse(400, "not-http", "the request is not well-formed HTTP/1.1")
            if self._head == limits.REQUEST_BYTES:
                most = f"{limits.REQUEST_BYTES:,}"
                self._refuse(431, "too-large", f"a request's headers have at most {most} bytes")

    def on_headers_complete(self) -> None:
        self._head = None
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _decline_upgrade(self) -> bytes:
        """The head again without its offer of HTTP/2, after which the parser skips the body."""
        method = self.parser.get_method()
        if method == b"CONNECT":
            self._refuse(400, "not-http", "this is no proxy")
        self.parser = HttpRequestParser(self)
        headers = (b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade")
        return b"%b %b HTTP/1.1\r\n%b\r\n" % (method, self.url, b"".join(headers))

    def _awaited(self) -> object:
        """What tells the part of a request that is on its way from any other, if there is one."""
        between = self._head == 0 and self.cycle is not None
        return None if between else (self.cycle, self._head is None)

    def _check_pace(self, before: object) -> None:
        # One look now and then for each connection, so that a prompt request costs no timer.
        awaited = self._awaited()
        if awaited is not None and awaited == before:
            self._refuse(408, "too-slow", "the request took too long to arrive")
        else:
            self._look = self.loop.call_later(SENDING_SECONDS, self._check_pace, awaited)

    def _refuse(self, status: int, code: str, detail: str) -> None:
        refusal = problem(status, code, detail)
        body = msgspec.json.encode(refusal)
        head = (
            f"HTTP/1.1 {status} {refusal.title}\r\ncontent-type: {MEDIA_TYPE}\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n"
        )
        if not self.transport.is_closing():
            self.transport.write(head.encode() + body)
            self.transport.close()
