"""One follower of the journal for the whole process, whoever wants to hear of what is new."""

from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager

import structlog

from littletown.services.store.broker import Entry, Journal

Listener = Callable[[Entry], None]

logger = structlog.get_logger()


class Watch:
    def __init__(self, journal: Journal, after: int) -> None:
        self._journal = journal
        self._after = after
        self._listeners: list[Listener] = []

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """The listener is called for every entry, so it notes what it needs and returns."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def run(self) -> None:
        async with aclosing(self._journal.follow(">", after=self._after)) as entries:
            async for entry in entries:
                self._after = entry.sequence
                for listener in self._listeners:
                    try:
                        listener(entry)
                    except Exception:
                        logger.exception("a listener failed", subject=entry.subject)
