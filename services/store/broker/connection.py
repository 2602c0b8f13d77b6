"""nats-py's client, with a fast path for incoming messages, and made to outlast refusals.

A referee takes in four messages for each move. The client parses the headers of each, queues it
and wakes a task for it, which costs as much as deciding and signing the move do together.

The fast path uses private names, so pyproject.toml bounds the version. Where the client lacks
`_process_msg` or `_id`, messages arrive through its documented callback. Where it lacks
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


class Connection(Client):
    def __init__(self) -> None:
        super().__init__()
        self._receivers: dict[int | None, Receiver] = {}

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

    async def _process_msg(
        self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes
    ) -> None:
        if receive := self._receivers.get(sid):
            # Whoever asks a referee chooses both subjects, and NATS passes any bytes.
            names = subject.decode("utf-8", "replace"), reply.decode("utf-8", "replace")
            receive(Delivery(*names, data, headers or b""))
        else:
            await super()._process_msg(sid, subject, reply, data, headers)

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
