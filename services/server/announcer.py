"""The feed of the whole server: games and tournaments that start and end."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress

import msgspec

from littletown.events.errors import LittleTownError
from littletown.services.client.wire import Announcement, Announcements
from littletown.services.runtime.tasks import stop_all
from littletown.services.server.caller import Caller
from littletown.services.server.feeds import KEEP_ALIVE, KEEP_ALIVE_SECONDS, OPENING
from littletown.services.store.directory import Directory

_MOST_AT_ONCE = 64


class Announcer:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._closed = False
        self._readers: set[asyncio.Event] = set()

    def close(self) -> None:
        self._closed = True
        for news in self._readers:
            news.set()

    async def frames(self, caller: Caller, after: str | None) -> AsyncGenerator[bytes, None]:
        """As server-sent events. A wrong `after` is refused by this call, before the feed opens."""
        start = after or await self._directory.latest_id(reader=caller.reader)
        announcements = await self._directory.follow(start, reader=caller.reader)

        async def frames() -> AsyncGenerator[bytes, None]:
            async with self._reading(announcements) as take:
                # The id lets a reader resume even if it is cut off before the first event.
                yield b"id: %b\n%b" % (start.encode(), OPENING)
                # On a failure the feed ends, and its reader resumes it.
                with suppress(LittleTownError):
                    while not self._closed:
                        yield b"".join(map(_frame, await take(KEEP_ALIVE_SECONDS))) or KEEP_ALIVE

        return frames()

    async def next(self, caller: Caller, after: str | None, seconds: float) -> Announcements:
        """Those past `after`. If there are none, it waits that many `seconds` for one."""
        after = after or await self._directory.latest_id(reader=caller.reader)
        async with self._reading(await self._directory.follow(after, reader=caller.reader)) as take:
            found = await take(seconds)
        return Announcements(found, found[-1].id if found else after)

    @asynccontextmanager
    async def _reading(
        self, announcements: AsyncGenerator[Announcement, None]
    ) -> AsyncIterator[Callable[[float], Awaitable[list[Announcement]]]]:
        """Gives a way to wait for a limited time, which would end the generator if done on it."""
        ready, news = asyncio.Queue[Announcement](_MOST_AT_ONCE), asyncio.Event()

        async def read() -> None:
            try:
                async with aclosing(announcements):
                    async for announcement in announcements:
                        await ready.put(announcement)
                        news.set()
            finally:
                news.set()

        async def take(seconds: float) -> list[Announcement]:
            news.clear()
            if ready.empty() and not self._closed:
                if task.done():
                    task.result()
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), seconds)
            return [ready.get_nowait() for _ in range(ready.qsize())]

        task = asyncio.create_task(read())
        self._readers.add(news)
        try:
            yield take
        finally:
            self._readers.remove(news)
            await stop_all([task])


def _frame(announcement: Announcement) -> bytes:
    return b"id: %b\ndata: %b\n\n" % (announcement.id.encode(), msgspec.json.encode(announcement))
