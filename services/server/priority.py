"""Players' moves go ahead of spectators' work, which takes turns on the event loop."""

import asyncio
import time
from collections import deque

from littletown.services.runtime.background import busy

NEVER_REFUSED = 32
"""So few are no overload, however long a stalled machine has kept them waiting."""
_REFUSED_AT_ONCE = 8
_REST = 3
"""While a move is in hand, a queue rests for this many times as long as its last turns took."""
_LONGEST_REST_SECONDS = 0.1


class Priority:
    """`with priority:` marks a move in hand. Each kind of spectators' work has a queue of its own.

    All their `requests` pass the first. An answer that is not kept is then made in `looking_back`
    if it is of an old position, and else in `present`. Scenes are drawn for `feeds` in the last.
    """

    def __init__(self) -> None:
        self.moves = 0
        self.requests = Queue(self, patience_seconds=1, at_once=4)
        self.looking_back = Queue(self, patience_seconds=1)
        self.present = Queue(self, patience_seconds=5)
        self.feeds = Queue(self, patience_seconds=float("inf"))

    def __enter__(self) -> None:
        self.moves += 1

    def __exit__(self, *_: object) -> None:
        self.moves -= 1


class Queue:
    """Lets a few tasks go on `at_once`, and the loop reads its sockets before the next few."""

    def __init__(self, priority: Priority, patience_seconds: float, at_once: int = 1) -> None:
        self._priority = priority
        self._patience_seconds = patience_seconds
        self._at_once = at_once
        self._waiting: deque[tuple[float, asyncio.Future[bool]]] = deque()
        self._idle = True
        self._began = 0.0

    async def turn(self) -> None:
        """A turn lasts until the caller next waits. Raises `busy` if it is too long in coming."""
        loop = asyncio.get_running_loop()
        self._waiting.append((loop.time(), called := loop.create_future()))
        if self._idle:
            self._idle = False
            loop.call_soon(self._call_next)
        # An error set on the future would form a cycle with this frame. That keeps the request and
        # its game in memory until a full garbage collection, which can be many minutes away.
        if not await called:
            raise busy()

    def _call_next(self) -> None:
        loop = asyncio.get_running_loop()
        self._idle = not self._waiting
        if self._idle:
            return
        # Callbacks run in order, so these two come just before and after the turns.
        loop.call_soon(self._begin)
        # A refusal takes time too. With no bound on them, they could leave none for any answer.
        late, refusals = loop.time() - self._patience_seconds, _REFUSED_AT_ONCE
        while refusals and len(self._waiting) > NEVER_REFUSED and self._waiting[0][0] < late:
            refusals -= 1
            if not (called := self._waiting.popleft()[1]).cancelled():
                called.set_result(False)
        for _ in range(min(self._at_once, len(self._waiting))):
            if not (called := self._waiting.popleft()[1]).cancelled():
                called.set_result(True)
        loop.call_soon(self._end)

    def _begin(self) -> None:
        self._began = time.thread_time()

    def _end(self) -> None:
        if self._priority.moves:
            rest = min(_REST * (time.thread_time() - self._began), _LONGEST_REST_SECONDS)
            asyncio.get_running_loop().call_later(rest, self._call_next)
        else:
            self._call_next()
