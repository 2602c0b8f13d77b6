"""Reading many messages in order, through a consumer that lasts no longer than the reading."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import NamedTuple

import msgspec
from nats import errors

from littletown.services.store.broker import api
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.entry import PREFIX, STREAM, Entry, own_headers
from littletown.services.store.broker.link import TIMEOUT, NatsLink, NoAnswer, NoListener

# The most that waits in memory for a slow reader, since nothing is sent until it asks.
BATCH_MESSAGES = 512
BATCH_BYTES = 8 * 1024 * 1024
_PULL_SECONDS = 1
SILENCE_SECONDS = _PULL_SECONDS + TIMEOUT
_NANOSECONDS = 10**9
_BATCH = {
    "batch": BATCH_MESSAGES,
    "max_bytes": BATCH_BYTES,
    "expires": _PULL_SECONDS * _NANOSECONDS,
}
_PULL = msgspec.json.encode(_BATCH)
# It waits for a first message, and ends as soon as no more are ready.
_PULL_READY = msgspec.json.encode(_BATCH | {"no_wait": True})


class Sieve(NamedTuple):
    """`skips` is given each message and its subject, before any work is spent on them.

    `rest` is awaited whenever no more messages are ready, so that the next can gather.
    """

    skips: Callable[[str, Delivery], bool]
    rest: Callable[[], Awaitable[None]]


class Mailbox:
    """What the server sent, in order. None stands for silence or a lost connection."""

    def __init__(self, silence_seconds: float = SILENCE_SECONDS) -> None:
        self._silence_seconds = silence_seconds
        self.messages: deque[Delivery | None] = deque()
        self._filled = asyncio.Event()

    def deliver(self, message: Delivery) -> None:
        self.messages.append(message)
        self._filled.set()

    def interrupt(self) -> None:
        self.messages.append(None)
        self._filled.set()

    async def next(self) -> Delivery | None:
        if not self.messages:
            await self._wait()
        return self.messages.popleft()

    async def _wait(self) -> None:
        self._filled.clear()
        timer = asyncio.get_running_loop().call_later(self._silence_seconds, self.interrupt)
        try:
            await self._filled.wait()
        finally:
            timer.cancel()


async def pull(
    link: NatsLink, pattern: str, after: int, *, wait: bool, sieve: Sieve | None = None
) -> AsyncGenerator[Entry, None]:
    """An unbroken run of the entries past `after`. The caller starts another where it ends.

    It ends at any sign of trouble, and, unless told to `wait`, when nothing more comes.
    """
    client, mailbox = link.client, Mailbox()
    consumer, request = api.new_reader(
        STREAM, filter_subject=pattern, deliver_policy="by_start_sequence", opt_start_seq=after + 1
    )
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(contextlib.suppress(NoAnswer, NoListener, errors.Error))
        stack.enter_context(link.on_loss(mailbox.interrupt))
        inbox = await stack.enter_async_context(client.inbox(mailbox.deliver))
        if (await api.ask_once(link, f"CONSUMER.CREATE.{consumer}", request, api.Reply)).error:
            return
        stack.push_async_callback(_delete, link, consumer)
        next_batch = f"{link.api_prefix}CONSUMER.MSG.NEXT.{consumer}"
        delivered = asked = 0
        while True:
            if not mailbox.messages and not asked:
                await client.publish(next_batch, _PULL_READY if sieve else _PULL, inbox)
                asked = BATCH_MESSAGES
            message = await mailbox.next()
            if message is None:
                return
            if not message.reply:
                # Newer servers add this to a full batch, which we have counted out ourselves.
                if message.status.endswith("Batch Completed"):
                    continue
                if not _batch_ended(message, wait):
                    return
                if sieve:
                    await sieve.rest()
                asked = 0
                continue
            delivered += 1
            asked -= asked > 0
            subject = message.subject.removeprefix(PREFIX)
            skipped = sieve is not None and sieve.skips(subject, message)
            # A gap before a skipped message shows in the number of the next as well.
            if skipped and mailbox.messages and (later := mailbox.messages[0]) and later.reply:
                continue
            sequence, number = message.numbers
            if number != delivered:
                return
            if not skipped:
                yield Entry(subject, sequence, message.data, own_headers(message.head))


def _batch_ended(message: Delivery, wait: bool) -> bool:
    """Whether a status only says that one batch is over, so that the next may be asked for."""
    if message.status.startswith(("404", "408")):
        return wait
    too_large = b"Nats-Pending-Bytes: %d\r\n" % BATCH_BYTES in message.head
    return "MaxBytes" in message.status and not too_large


async def _delete(link: NatsLink, consumer: str) -> None:
    if link.client.is_connected:
        await api.ask_once(link, f"CONSUMER.DELETE.{consumer}", {}, api.Reply)
