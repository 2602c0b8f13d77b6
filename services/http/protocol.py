"""uvicorn's fast parser, with a limit: alone, it keeps headers however long they are."""

import msgspec
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from littletown.events import limits
from littletown.services.http.problems import MEDIA_TYPE
from littletown.services.wire import problem

_PROBLEM = msgspec.json.encode(
    problem(431, "too-large", f"a request's headers have at most {limits.REQUEST_BYTES:,} bytes")
)
_REFUSAL = (
    f"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: {MEDIA_TYPE}\r\n"
    f"content-length: {len(_PROBLEM)}\r\nconnection: close\r\n\r\n"
).encode() + _PROBLEM


class BoundedProtocol(HttpToolsProtocol):
    _head: int | None = 0
    """How much has come of this request's headers, or None once they are whole."""

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            super().data_received(data)
            return
        room = limits.REQUEST_BYTES - self._head
        self._head += min(len(data), room)
        super().data_received(data[:room])
        if self.transport.is_closing():
            return
        if self._head == limits.REQUEST_BYTES:
            self.transport.write(_REFUSAL)
            self.transport.close()
        elif len(data) > room:
            self.data_received(data[room:])

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()
