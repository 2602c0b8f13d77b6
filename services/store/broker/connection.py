"""nats-py's client, with a fast path for incoming messages.

A referee takes in four messages for each move. The client parses the headers of each, queues it
and wakes a task for it, which costs as much as deciding and signing the move do together.

The fast path uses private names, so pyproject.toml bounds the version. Where the client lacks
`_process_msg` or `_id`, messages arrive through its documented callback.
"""

import contextlib
from collections.abc import AsyncIterator, Callable

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

_VERSION = b"NATS/1.0"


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
            receive(Delivery(subject.decode(), reply.decode(), data, headers or b""))
        else:
            await super()._process_msg(sid, subject, reply, data, headers)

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
