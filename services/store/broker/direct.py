"""Reading many messages at once, by the direct get of nats-server 2.11 and later.

Any replica answers, and that one may be behind. So the caller asks the leader where to stop.

A server that is paused or cut off is still sent its share of these requests, for as long as the
others keep their routes to it. So on a cluster a short silence sends all readers to the leader.
"""

import asyncio
import re
import time
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, suppress

import msgspec
from nats import errors

from littletown.events.errors import Unreachable
from littletown.services.store.broker.api import RawMessage
from littletown.services.store.broker.cursor import (
    BATCH_BYTES,
    BATCH_MESSAGES,
    SILENCE_SECONDS,
    Mailbox,
)
from littletown.services.store.broker.entry import STREAM, Entry
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener
from littletown.services.store.broker.versions import BATCHES_SINCE

_CLUSTER_SILENCE_SECONDS = 0.25
_REST_SECONDS = 10.0
_PLACE = re.compile(rb"\r\nNats-Subject: (\S+)\r\nNats-Sequence: (\d+)\r\n")


class DirectReader:
    """`offered` says that the stream allows direct gets."""

    def __init__(self, link: NatsLink, replicas: int) -> None:
        self.offered = False
        self._link = link
        self._subject = f"{link.api_prefix}DIRECT.GET.{STREAM}"
        self._works = False
        self._tried_at = -1
        self._clustered = replicas > 1
        self._silence_seconds = _CLUSTER_SILENCE_SECONDS if self._clustered else SILENCE_SECONDS
        self._rests_until = 0.0

    async def works(self) -> bool:
        """Tried once for each connection, since the account's permissions may deny it."""
        link = self._link
        if time.monotonic() < self._rests_until:
            return False
        if self.offered and self._tried_at != link.drops:
            drops, works = link.drops, False
            if link.version >= BATCHES_SINCE:
                try:
                    with suppress(NoAnswer, NoListener, Unreachable):
                        async with asyncio.timeout(self._silence_seconds):
                            # A request for nothing, which is answered without a look at the disk.
                            await link.request(self._subject, b"{}")
                        works = True
                except TimeoutError:
                    self._note_silence()
                    return False
            self._tried_at, self._works = drops, works
        return self._works

    async def batch(self, subject: str, after: int) -> AsyncGenerator[Entry, None]:
        """An unbroken run of the entries past `after`, which may end early, as `pull` gives."""
        query = {"next_by_subj": subject, "batch": BATCH_MESSAGES, "max_bytes": BATCH_BYTES}
        mailbox, asked_after = Mailbox(self._silence_seconds), -1
        async with AsyncExitStack() as stack:
            stack.enter_context(suppress(NoAnswer, errors.Error))
            inbox = await self._inbox(stack, mailbox)
            while after > asked_after:
                request, asked_after = msgspec.json.encode(query | {"seq": after + 1}), after
                await self._link.client.publish(self._subject, request, inbox)
                while message := await self._answer(mailbox):
                    yield message.entry()
                    after = message.seq

    async def at_each(self, sequences: list[int]) -> list[RawMessage]:
        """Those of these messages that the replicas have."""
        mailbox, found = Mailbox(self._silence_seconds), []
        async with AsyncExitStack() as stack:
            stack.enter_context(suppress(NoAnswer, errors.Error))
            inbox = await self._inbox(stack, mailbox)
            for sequence in sequences:
                await self._link.client.publish(self._subject, b'{"seq":%d}' % sequence, inbox)
            for _ in sequences:
                if message := await self._answer(mailbox):
                    found.append(message)
        return found

    async def _inbox(self, stack: AsyncExitStack, mailbox: Mailbox) -> str:
        stack.enter_context(self._link.on_loss(mailbox.interrupt))
        return await stack.enter_async_context(self._link.client.inbox(mailbox.deliver))

    async def _answer(self, mailbox: Mailbox) -> RawMessage | None:
        """None at the end of a batch, and where there is no such message."""
        message = await mailbox.next()
        if message and (place := _PLACE.search(message.head)):
            return RawMessage(place[1].decode(), int(place[2]), message.data, message.head)
        if message is None or message.status.startswith("503"):
            self._note_silence()
            raise NoAnswer
        return None

    def _note_silence(self) -> None:
        # The permissions or the stream may have been changed.
        self._tried_at = -1
        if self._clustered:
            self._rests_until = time.monotonic() + _REST_SECONDS
