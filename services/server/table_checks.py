"""Checks of a tournament's open games. One of a large round is slow, so readers share them."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from littletown.projections.live_table import LiveGame

# After a check that took longer than this there is none for `_REST` times as long, so that checks
# take a fifth of the time.
_SLOW_SECONDS = 0.25
_REST = 4
_EVENTS_KEPT = 64


class TableChecks:
    def __init__(self, check: Callable[[], Awaitable[dict[str, LiveGame]]]) -> None:
        self._check = check
        self._lock = asyncio.Lock()
        self._live: dict[str, LiveGame] = {}
        self._began = self._next_at = -math.inf
        self._first_named = LRUCache[str, float](_EVENTS_KEPT)

    async def live(self, event: str | None) -> dict[str, LiveGame]:
        """From a check that began after this call, or from the last one during a rest.

        With the id of a feed's `event`, it is from one that began after that id was first named
        here. The change was stored by then, whichever referee told of it.
        """
        since = time.monotonic()
        if event is not None:
            since = self._first_named.setdefault(event, since)
        while self._began < since:
            async with self._lock:
                if self._began < since and (start := time.monotonic()) >= self._next_at:
                    self._live = await self._check()
                    self._began = start
                    if (took := time.monotonic() - start) > _SLOW_SECONDS:
                        self._next_at = time.monotonic() + _REST * took
            if event is None or self._began >= since:
                break
            await asyncio.sleep(self._next_at - time.monotonic())
        return self._live
