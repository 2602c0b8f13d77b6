"""A hash-chained log on one subject of the journal. It keeps a game, tournament or player."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Generic, Protocol, TypeVar

import structlog
from msgspec import Struct

from littletown.events.canonical import digest
from littletown.events.errors import Conflict, DamagedLog, Forbidden, IllegalMove
from littletown.services.store.broker import Entry, Journal, Overtaken
from littletown.services.store.lock import FailFastLock

logger = structlog.get_logger()


class Chained(Protocol):
    @property
    def seq(self) -> int: ...

    @property
    def prev(self) -> str: ...


R = TypeVar("R", bound=Chained)


class Draft(Struct, Generic[R], gc=False):
    """A record that is ready to be stored: `line` is its canonical bytes."""

    record: R
    line: bytes
    headers: Mapping[str, str] | None = None


class Chain(ABC, Generic[R]):
    """What has been read of one log. Hold `lock` to read on or to write."""

    def __init__(self, journal: Journal, subject: str) -> None:
        self.journal = journal
        self.subject = subject
        self.lock = FailFastLock()
        self.clear()

    def clear(self) -> None:
        self.sequence = 0
        """The journal's sequence of the last message that was read."""
        self.sequences: list[int] = []
        """The same for each record."""
        self._prevs: list[str] = []
        self._strays: set[str] = set()

    @abstractmethod
    def decode(self, line: bytes) -> R: ...

    @abstractmethod
    async def start(self, record: R, entry: Entry) -> None:
        """Takes the first record."""

    @abstractmethod
    def fold(self, record: R, line: bytes) -> None:
        """Takes a later record, and raises `DamagedLog` unless it follows from the last."""

    async def read_on(self) -> None:
        """Reads whatever was written since the last time."""
        try:
            for entry in await self.journal.read(self.subject, after=self.sequence):
                await self.take(entry)
        except DamagedLog:
            self.clear()
            raise

    async def take(self, entry: Entry) -> None:
        """Takes the subject's next message."""
        record = self.decode(entry.data)
        if not self.sequences:
            await self.start(record, entry)
        elif self._is_stray(record):
            logger.warning("stray record skipped", log=self.subject, at=entry.sequence)
            self._strays.add(digest(entry.data))
            self.sequence = entry.sequence
            return
        else:
            self.fold(record, entry.data)
        self._note(record, entry.sequence)

    async def append(self, draft: Draft[R]) -> None:
        """Stores a later record. Raises `Overtaken` unless all before it has been read."""
        sequence = await self.journal.append(
            self.subject, draft.line, after=self.sequence, headers=draft.headers
        )
        self.fold(draft.record, draft.line)
        self._note(draft.record, sequence)
        await self.stored()

    async def stored(self) -> None:
        """Called when this process has stored the last record."""

    async def extend(self, next_draft: Callable[[], Draft[R] | None], *, fresh: bool) -> None:
        """Stores what `next_draft` gives until it gives None, and asks again after a lost race.

        `fresh` says that the log has just been read. NATS refuses a write from a stale copy, so
        it need not be: it is read again only when NATS or `next_draft` says no.
        """
        while True:
            try:
                while draft := next_draft():
                    await self.append(draft)
                return
            except Overtaken:
                pass
            except (Conflict, Forbidden, IllegalMove):
                if fresh:
                    raise
            await self.read_on()
            fresh = True

    def _note(self, record: R, sequence: int) -> None:
        self.sequence = sequence
        self.sequences.append(sequence)
        self._prevs.append(record.prev)

    def _is_stray(self, record: R) -> bool:
        """Whether it lost a race that a 2.9 cluster let both writers win, or follows such a one."""
        rival = record.seq < len(self._prevs) and record.prev == self._prevs[record.seq]
        return rival or record.prev in self._strays


def wall_clock() -> int:
    """A record's time: milliseconds since 1970."""
    return time.time_ns() // 1_000_000
