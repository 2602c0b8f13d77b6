"""Live events. Each is rendered once for its game, and a reader is only a place in that list."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress

import msgspec
import structlog

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog, NotFound, Unreachable
from littletown.projections.feed import event
from littletown.services.referee import Referee
from littletown.services.server.watch import Watch
from littletown.services.store.broker import Entry

KEEP_ALIVE_SECONDS = 15.0
OPENING = b"retry: 1000\n\n"
"""A feed's first bytes take the headers through any proxy, and set a browser's pause."""
KEEP_ALIVE = b": keep-alive\n\n"
_MOST_AT_ONCE = 64

logger = structlog.get_logger()


class _Channel:
    """`frames[n]` is record n of `log` as a server-sent event."""

    def __init__(self, log: Log) -> None:
        self.game = log.id
        self.frames: list[bytes] = []
        self.readers = 0
        self.ended = False
        self.sequence = 0
        self.stirred = asyncio.Event()
        self.news = asyncio.Event()
        self._table = Table.open(log.records[0], digest(log.lines[0]), log.pack)
        self.extend(log)

    def extend(self, log: Log) -> None:
        self.log = log
        new = log.records[len(self.frames) :]
        for record in new:
            if record.seq:
                self._table.add(record, digest(log.lines[record.seq]))
            data = msgspec.json.encode(event(record, self._table))
            self.frames.append(b"id: %d\ndata: %b\n\n" % (record.seq, data))
        if new:
            self.wake(ended=self._table.sealed is not None)

    async def stays_at(self, length: int) -> bool:
        """Waits to be woken, and says whether that was for neither a record nor the end."""
        await self.news.wait()
        return len(self.frames) <= length and not self.ended

    def wake(self, *, ended: bool = False) -> None:
        self.ended |= ended
        self.news.set()
        self.news = asyncio.Event()


class Feeds:
    def __init__(self, referee: Referee, watch: Watch) -> None:
        self._referee = referee
        self._watch = watch
        self._channels: dict[str, _Channel] = {}
        self._tending: set[asyncio.Task[None]] = set()
        self._closed = False

    def notice(self, entry: Entry) -> None:
        if channel := self._channels.get(entry.subject):
            channel.sequence = entry.sequence
            channel.stirred.set()
        elif channel := self._channels.get(entry.subject.replace("seats.", "game.")):
            # So that a feed whose token was replaced ends at once.
            channel.wake()

    def close(self) -> None:
        """Ends every feed, so that its reader goes on at another referee."""
        self._closed = True
        for channel in self._channels.values():
            channel.wake(ended=True)

    async def read(self, log: Log, after: int) -> AsyncGenerator[bytes, None]:
        """The events past record `after`, to the seal, with a comment while nothing happens."""
        if self._closed:
            return
        with self._reading(log) as channel:
            sent = after + 1
            yield OPENING
            while True:
                if frames := channel.frames[sent : sent + _MOST_AT_ONCE]:
                    sent += len(frames)
                    yield b"".join(frames)
                elif channel.ended:
                    return
                elif await channel.stays_at(sent):
                    yield KEEP_ALIVE

    async def changes(self, log: Log, after: int) -> AsyncGenerator[Log | None, None]:
        """As `read`, but it gives the log whenever that has grown, and None for a comment."""
        if self._closed:
            return
        with self._reading(log) as channel:
            seen = after + 1
            while True:
                if len(channel.frames) > seen:
                    seen = len(channel.frames)
                    yield channel.log
                elif channel.ended:
                    return
                elif await channel.stays_at(seen):
                    yield None

    @contextmanager
    def _reading(self, log: Log) -> Iterator[_Channel]:
        subject = f"game.{log.id}"
        channel = self._channels.get(subject)
        if channel is None:
            channel = self._channels[subject] = _Channel(log)
            task = asyncio.create_task(self._tend(channel))
            self._tending.add(task)
            task.add_done_callback(self._tending.discard)
        channel.readers += 1
        try:
            yield channel
        finally:
            channel.readers -= 1
            if not channel.readers:
                del self._channels[subject]
                channel.ended = True
                channel.stirred.set()

    async def _tend(self, channel: _Channel) -> None:
        # The first look finds what was written before the channel was there to be told.
        sequence = None
        self._watch.follow(channel.game)
        try:
            while not channel.ended:
                channel.stirred.clear()
                pause = KEEP_ALIVE_SECONDS
                try:
                    if sequence is None:
                        log = await self._referee.settle(channel.game)
                    else:
                        log = await self._referee.load(channel.game, sequence=sequence)
                    channel.extend(log)
                except Unreachable:
                    pause = min(pause, 1.0)
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await channel.stirred.wait()
                sequence = channel.sequence if channel.stirred.is_set() else None
                if sequence is None:
                    channel.wake()
        except (DamagedLog, NotFound) as error:
            logger.error("feed ended", game=channel.game, code=error.code)
        finally:
            self._watch.unfollow(channel.game)
            channel.wake(ended=True)
