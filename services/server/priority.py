"""Players' moves go ahead of spectators' work, which takes turns on the event loop."""

import asyncio
import time
from collections import deque

from littletown.services.runtime.background import busy

PATIENCE_SECONDS = 1.0
NEVER_REFUSED = 32
"""So few are no overload, however long a stalled machine has kept them waiting."""
_REST = 3
"""While a move is in hand, a queue rests for this many times as long as its last turn took."""


class Priority:
    """`with priority:` marks a move in hand. There is a queue for each kind of spectators' work,
    so that cheap answers and live pages don't wait behind the drawing of old positions.
    """

    def __init__(self) -> None:
        self.moves = 0
        self.requests = Queue(self, PATIENCE_SECONDS)
        self.drawings = Queue(self, PATIENCE_SECONDS)
        self.feeds = Queue(self, float("inf"))

    def __enter__(self) -> None:
        self.moves += 1

    def __exit__(self, *_: object) -> None:
        self.moves -= 1


class Queue:
    """Lets one task go on at a time, and the loop reads its sockets between any two."""

    def __init__(self, priority: Priority, patience_seconds: float) -> None:
        self._priority = priority
        self._patience_seconds = patience_seconds
        self._waiting: deque[tuple[float, asyncio.Future[None]]] = deque()
        self._idle = True
        self._began: float | None = None

    async def turn(self) -> None:
        """A turn lasts until the caller next waits. Raises `busy` if it is too long in coming."""
        loop = asyncio.get_running_loop()
        self._waiting.append((loop.time(), called := loop.create_future()))
        if self._idle:
            self._idle = False
            loop.call_soon(self._call_next)
        await called
        self._began = time.thread_time()

    def _call_next(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            since, called = self._waiting.popleft()
            if called.cancelled():
                continue
            if loop.time() - since > self._patience_seconds and len(self._waiting) >= NEVER_REFUSED:
                called.set_exception(busy())
                continue
            called.set_result(None)
            # Callbacks run in order, so this one comes straight after that task's turn.
            loop.call_soon(self._end_turn)
            return
        self._idle = True

    def _end_turn(self) -> None:
        began, self._began = self._began, None
        if began is not None and self._priority.moves:
            rest = _REST * (time.thread_time() - began)
            asyncio.get_running_loop().call_later(min(rest, PATIENCE_SECONDS / 10), self._call_next)
        else:
            self._call_next()
