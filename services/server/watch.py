"""One follower of the journal for the whole process, whoever wants to hear of what is new."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager

import structlog

from littletown.events.records import PLAYER
from littletown.services.store.broker import Entry, Journal
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.cursor import Sieve
from littletown.services.store.game_chain import WHOLE

Listener = Callable[[Entry], None]

# Waking up costs as much as skipping dozens of moves. So while no game is followed, entries gather
# for this long, once a burst of so many wakings is spent.
_REST_SECONDS = 0.1
_BURST = 30
_BY_A_PLAYER = f'{{"actor":"{PLAYER}'.encode()
_WHOLE = WHOLE.encode()

logger = structlog.get_logger()


class Watch:
    """Listeners hear every entry, except the ordinary moves of games that nobody here follows."""

    def __init__(self, journal: Journal, after: int) -> None:
        self._journal = journal
        self._after = after
        self._listeners: list[Listener] = []
        self._followed = Counter[str]()
        self._rests_until = 0.0

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """The listener is called for many entries, so it notes what it needs and returns."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def follow(self, game: str) -> None:
        """Read the game after this call, and each of its moves is either read or heard."""
        self._followed[f"game.{game}"] += 1

    def unfollow(self, game: str) -> None:
        """Undoes one call of `follow`."""
        subject = f"game.{game}"
        self._followed[subject] -= 1
        if not self._followed[subject]:
            del self._followed[subject]

    @contextmanager
    def following(self, game: str) -> Iterator[None]:
        self.follow(game)
        try:
            yield
        finally:
            self.unfollow(game)

    async def run(self) -> None:
        sieve = Sieve(self._skips, self._rest)
        async with aclosing(self._journal.follow(">", after=self._after, sieve=sieve)) as entries:
            async for entry in entries:
                self._after = entry.sequence
                for listener in self._listeners:
                    try:
                        listener(entry)
                    except Exception:
                        logger.exception("a listener failed", subject=entry.subject)

    def _skips(self, subject: str, message: Delivery) -> bool:
        """Whether it is a move of a game that goes on and is not followed. It decodes nothing."""
        line = message.data
        # `find` is quicker than `in`, which first tries the bytes as a number.
        return (
            subject not in self._followed
            and line.startswith(_BY_A_PLAYER)
            and line.find(b'"kind":"moved"') > 0
            and line.find(b'"fact":"ended"') < 0
            and message.head.find(_WHOLE) < 0
        )

    async def _rest(self) -> None:
        if not self._followed:
            now = time.monotonic()
            earliest = now - _BURST * _REST_SECONDS
            self._rests_until = max(self._rests_until, earliest) + _REST_SECONDS
            await asyncio.sleep(self._rests_until - now)
