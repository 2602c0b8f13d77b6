"""Whether a write would be stored now.

A stream that is full or frozen still describes itself, so only a write can tell. Nothing is ever
deleted from the journal, so we write a probe only after a real write has failed, until one works.
"""

import asyncio
from contextlib import suppress

import msgspec

from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.store.broker import api, stream
from littletown.services.store.broker.entry import PREFIX
from littletown.services.store.broker.link import NatsLink, NoAnswer, NoListener

# More than any move takes. A store with no room for a large pack may have room for play.
_MOST_PROBE_BYTES = 4096
_PROBE_WAIT_SECONDS = 0.5


class WriteHealth:
    def __init__(self, link: NatsLink) -> None:
        self.failure: Unreachable | None = None
        """Why the last write failed, until another works."""
        self.frozen = False
        """Whether the stream answers reads and drops writes."""
        self.end = 0
        """The journal's last sequence at the last `check_reads`."""
        self._link = link
        self._probe_bytes = 0
        self._probing: asyncio.Task[None] | None = None

    def refused(self, error: LittleTownError, size: int) -> None:
        if isinstance(error, Unreachable):
            self.failure, self.frozen = error, False
            self._probe_bytes = min(size, _MOST_PROBE_BYTES)

    async def unanswered(self) -> None:
        """Notes a write that got no answer, however often it was sent."""
        with suppress(Unreachable):
            await self.check_reads()
            self._freeze()

    async def check_reads(self) -> None:
        link = self._link
        if not link.client.is_connected:
            raise link.lost_error()
        if link.over_limit:
            raise link.over_limit.with_traceback(None)
        try:
            info = await api.ask_once(link, stream.INFO, {}, stream.Info)
        except (NoAnswer, NoListener):
            raise api.leaderless(link) from None
        if info.error:
            raise api.refusal(link, info.error)
        self.end = info.state.last_seq

    async def check_writes(self) -> None:
        if self._link.disk:
            self._link.disk.check_room()
        if self.failure:
            # Callers share one probe, which runs on after they stop waiting for it.
            if not self._probing or self._probing.done():
                self._probing = asyncio.create_task(self.probe())
            await asyncio.wait([self._probing], timeout=_PROBE_WAIT_SECONDS)
        if self.failure:
            raise self.failure.with_traceback(None)

    async def probe(self) -> None:
        """Writes an entry that means nothing, and sets `failure` by what becomes of it."""
        try:
            reply = await self._link.request(f"{PREFIX}probe", bytes(self._probe_bytes))
        except (NoAnswer, NoListener):
            await self.unanswered()
        except LittleTownError as error:
            self.refused(error, self._probe_bytes)
        else:
            if not (fault := msgspec.json.decode(reply, type=api.Ack).error):
                self.failure, self.frozen = None, False
            elif not fault.passing:
                self.refused(api.refusal(self._link, fault), self._probe_bytes)

    def _freeze(self) -> None:
        self.frozen = True
        self.failure = Unreachable(
            "store-full",
            f"{self._link.where} answers reads but stores nothing, as it does once its disk has "
            "been full; make room and restart it",
        )
