"""nats-py's client, with fast paths for messages in and out, and made to outlast refusals.

A referee takes in four messages for each move and sends three. The client's own way with them
costs more than deciding and signing the move do together.

The fast paths use private names, so pyproject.toml bounds the version. Where the client lacks
`_ps` or `_id`, messages arrive through its documented callback. Where it lacks
`_process_err`, it closes for good on a refusal, which the health check then reports.
"""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec
from nats import errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.protocol.parser import Parser

_VERSION = b"NATS/1.0"
# The server keeps the connection open after these two errors.
FORBIDDEN = "permissions violation"
TOO_MANY_SUBSCRIPTIONS = "maximum subscriptions exceeded"


class Delivery(msgspec.Struct, gc=False):
    """`head` is the block of headers as it was sent, or empty."""

    subject: str
    reply: str
    data: bytes
    head: bytes

    @property
    def status(self) -> str:
        """What the server says in place of a message, such as `408 Request Timeout`."""
        return self.head.partition(b"\r\n")[0].removeprefix(_VERSION).strip().decode()

    @property
    def numbers(self) -> tuple[int, int]:
        """Its place in the stream and in the consumer, from either form of its ack subject."""
        parts = self.reply.split(".")
        first = 5 if len(parts) == 9 else 7
        return int(parts[first]), int(parts[first + 1])


Receiver = Callable[[Delivery], None]


class _Parser(Parser):
    """Cuts messages out of what was read, and leaves all other lines to the client's parser."""

    def __init__(self, client: Client, receivers: dict[int | None, Receiver]) -> None:
        super().__init__(client)
        self._receivers = receivers

    async def parse(self, data: bytes = b"") -> None:
        if unfinished := self.buf:
            unfinished += data
            if len(unfinished) < self.needed:
                return
            data, self.needed = bytes(unfinished), 0
            unfinished.clear()
        at = 0
        # A lost connection replaces the buffer, and what is left of its bytes is dropped.
        while unfinished is self.buf and (start := data.find(b"\r\n", at) + 2) > 1:
            fields = data[at:start].split() or [b""]
            has_head = fields[0] == b"HMSG"
            if not has_head and fields[0] != b"MSG":
                await super().parse(data[at:start])
                at = start
                continue
            try:
                sid, end = int(fields[2]), start + int(fields[-1])
                body = start + int(fields[-2]) if has_head else start
            except (IndexError, ValueError):
                raise errors.ProtocolError from None
            if end + 2 > len(data):
                self.needed = end + 2 - at
                break
            reply = fields[3] if len(fields) > 4 + has_head else b""
            payload, head = data[body:end], data[start:body]
            if receive := self._receivers.get(sid):
                subject = fields[1].decode("utf-8", "replace")
                receive(Delivery(subject, reply.decode("utf-8", "replace"), payload, head))
            else:
                await self.nc._process_msg(sid, fields[1], reply, payload, head or None)
            at = end + 2
        unfinished += data[at:]


class Connection(Client):
    def __init__(self) -> None:
        super().__init__()
        self._receivers: dict[int | None, Receiver] = {}
        self._ps = _Parser(self, self._receivers)

    async def send(
        self, subject: str, payload: bytes, reply: str = "", headers: dict[str, str] | None = None
    ) -> None:
        """As `publish`, for a reply subject and names of headers that are known to be sound."""
        size, queue = len(payload), self._flush_queue
        texts = subject + "".join(headers.values()) if headers else subject
        is_plain = texts.isprintable() and " " not in subject and size <= self._max_payload
        if not is_plain or self._status != Client.CONNECTED or queue is None:
            await self.publish(subject, payload, reply, headers)
            return
        if headers:
            lines = "\r\n".join(map(": ".join, headers.items()))
            head = f"NATS/1.0\r\n{lines}\r\n\r\n".encode()
            start = f"HPUB {subject} {reply} {len(head)} {len(head) + size}\r\n".encode() + head
        else:
            start = f"PUB {subject} {reply} {size}\r\n".encode()
        self._pending.append(command := b"%b%b\r\n" % (start, payload))
        self._pending_data_size += len(command)
        if queue.empty():
            await self._flush_pending()

    async def listen(self, subject: str, receive: Receiver, queue: str = "") -> Subscription:
        """Calls `receive` at once for each message, so it must bound what it keeps."""

        async def queued(message: Msg) -> None:
            receive(Delivery(message.subject, message.reply, message.data, _head(message)))

        subscription = await self.subscribe(subject, queue, cb=queued)
        self._receivers[_sid(subscription)] = receive
        return subscription

    @contextlib.asynccontextmanager
    async def inbox(self, receive: Receiver) -> AsyncIterator[str]:
        """A subject of its own to listen on, for as long as the block lasts."""
        subject = self.new_inbox()
        subscription = await self.listen(subject, receive)
        try:
            yield subject
        finally:
            self._receivers.pop(_sid(subscription), None)
            await subscription.unsubscribe()

    async def reconnect(self) -> None:
        """Drops the connection. The client makes another, and sends its subscriptions again."""
        if self.is_connected:
            await self._process_op_err(errors.StaleConnectionError())

    async def _process_err(self, err_msg: str) -> None:
        # The client's own method closes for good on most errors, however briefly they hold.
        text = err_msg.strip("'").lower()
        await self._error_cb(errors.Error(f"nats: {text}"))
        if FORBIDDEN not in text and TOO_MANY_SUBSCRIPTIONS not in text:
            await self.reconnect()

    async def _process_info(self, info: dict[str, Any], initial_connection: bool = False) -> None:
        # An account's own limit comes in a second greeting, where the client doesn't look for it.
        self._max_payload = info.get("max_payload", self._max_payload)
        await super()._process_info(info, initial_connection)

    async def _flush_pending(self, force_flush: bool = False) -> None:
        # uvloop raises this for a write to a connection whose loss the client is about to notice.
        # asyncio drops such a write, and either way whoever waits for its answer is then told.
        with contextlib.suppress(RuntimeError):
            await super()._flush_pending(force_flush)


def _sid(subscription: Subscription) -> int | None:
    return getattr(subscription, "_id", None)


def _head(message: Msg) -> bytes:
    headers = dict(message.headers or {})
    status = f" {headers.pop('Status', '')} {headers.pop('Description', '')}\r\n"
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return _VERSION + f"{status}{lines}\r\n".encode()
