"""Reading many messages with one request: the batched direct get of nats-server 2.11 and later.

Any replica answers it, and that one may be behind. So the caller asks the leader where to stop.
"""

import re
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, suppress

import msgspec
from nats import errors

from littletown.events.errors import Unreachable
from littletown.services.store.broker.cursor import BATCH_BYTES, BATCH_MESSAGES, Mailbox
from littletown.services.store.broker.entry import PREFIX, STREAM, Entry, own_headers
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener
from littletown.services.store.broker.versions import BATCHES_SINCE

_PLACE = re.compile(rb"\r\nNats-Subject: (\S+)\r\nNats-Sequence: (\d+)\r\n")


class DirectReader:
    """`offered` says that the stream allows direct gets."""

    def __init__(self, link: NatsLink) -> None:
        self.offered = False
        self._link = link
        self._subject = f"{link.api_prefix}DIRECT.GET.{STREAM}"
        self._works = False
        self._tried_at = -1

    async def works(self) -> bool:
        """Tried once for each connection, since the account's permissions may deny it."""
        link = self._link
        if self.offered and self._tried_at != link.drops:
            drops, works = link.drops, False
            if link.version >= BATCHES_SINCE:
                with suppress(NoAnswer, NoListener, Unreachable):
                    # A request for nothing, which is answered without a look at the disk.
                    await link.request(self._subject, b"{}")
                    works = True
            self._tried_at, self._works = drops, works
        return self._works

    async def batch(self, subject: str, after: int) -> AsyncGenerator[Entry, None]:
        """An unbroken run of the entries past `after`, which may end early, as `pull` gives."""
        link, mailbox = self._link, Mailbox()
        query = {"next_by_subj": subject, "batch": BATCH_MESSAGES, "max_bytes": BATCH_BYTES}
        async with AsyncExitStack() as stack:
            stack.enter_context(suppress(errors.Error))
            stack.enter_context(link.on_loss(mailbox.interrupt))
            inbox = await stack.enter_async_context(link.client.inbox(mailbox.deliver))
            asked_after = -1
            while after > asked_after:
                asked_after = after
                request = msgspec.json.encode(query | {"seq": after + 1})
                await link.client.publish(self._subject, request, inbox)
                while (message := await mailbox.next()) and (place := _PLACE.search(message.head)):
                    name, after = place[1].decode().removeprefix(PREFIX), int(place[2])
                    yield Entry(name, after, message.data, own_headers(message.head))
                if message is None or message.status.startswith("503"):
                    # The permissions or the stream may have been changed.
                    self._tried_at = -1
                    return
