"""A hash-chained log on one subject of the journal. It keeps a game, tournament or player."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

import structlog
from msgspec import Struct

from littletown.events.canonical import digest
from littletown.events.errors import Conflict, DamagedLog, Forbidden, IllegalMove, NewerFormat
from littletown.events.records import FIRST_PREV
from littletown.services.store.broker import Entry, Journal, LostRecords, Overtaken
from littletown.services.store.broker.losses import lost
from littletown.services.store.broker.trail import signpost
from littletown.services.store.lock import FailFastLock

MENDED = b"mended "
"""Starts a message which says that a log goes on from the hash that follows, despite its damage."""

logger = structlog.get_logger()


class Chained(Protocol):
    @property
    def seq(self) -> int: ...

    @property
    def prev(self) -> str: ...


R = TypeVar("R", bound=Chained)


class PendingRecord(Struct, Generic[R], gc=False):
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
        self.head = FIRST_PREV
        self.damage: str | None = None
        """Why the records stop short of the subject's end. Only `mended_at` clears it."""
        self.cut_off: list[Entry] = []
        """The messages past the damage that did not follow from the head."""
        self._prevs: list[str] = []
        self._strays: set[str] = set()
        self._epoch = self.journal.losses.epoch

    @property
    def stale(self) -> bool:
        """Whether the store may have lost or regained some of what has been read."""
        return self._epoch != self.journal.losses.epoch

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
            await self.journal.losses.check(self.subject)
            while True:
                epoch, anew = self.journal.losses.epoch, self.stale
                entries = await self.journal.read(self.subject, after=0 if anew else self.sequence)
                if anew or not self.stale:
                    break
            if anew:
                self.clear()
                self._epoch = epoch
            for entry in entries:
                await self.take(entry)
            self.check_whole()
        except DamagedLog:
            self.clear()
            raise

    async def take(self, entry: Entry) -> None:
        """Takes the subject's next message. Call `check_whole` after the last."""
        place = len(self.sequences)
        if entry.data.startswith(MENDED):
            if entry.data.split()[1:2] == [self.head.encode()]:
                self.damage, self.cut_off = None, []
            else:
                self.damage = self.damage or f"record {place} is missing"
        elif not (record := self._readable(entry.data)):
            self.damage = self.damage or f"record {place} can't be read"
        elif (record.seq, record.prev) == (place, self.head):
            try:
                if place:
                    self.fold(record, entry.data)
                else:
                    await self.start(record, entry)
                self._note(record, entry.data, entry.sequence)
            except LostRecords as error:
                self.damage = error.why
        elif self._is_stray(record):
            logger.warning("stray record skipped", log=self.subject, at=entry.sequence)
            self._strays.add(digest(entry.data))
        else:
            fault = "is missing" if record.seq > place else "does not follow from the one before"
            self.damage = self.damage or f"record {place} {fault}"
            self.cut_off.append(entry)
        self.sequence = entry.sequence

    def check_whole(self) -> None:
        if self.damage:
            raise lost(self.subject, self.damage).at(len(self.sequences))

    def _readable(self, line: bytes) -> R | None:
        try:
            return self.decode(line)
        except NewerFormat:
            raise
        except DamagedLog:
            return None

    async def begin(self, line: bytes) -> None:
        """Stores the first record, unless there is one. Read the log to see whose it is."""
        await self.read_on()
        if not self.sequences:
            with suppress(Overtaken):
                await self.journal.append(self.subject, line, after=self.sequence)

    async def append(self, draft: PendingRecord[R]) -> None:
        """Stores a later record. Raises `Overtaken` unless all before it has been read."""
        if self.stale:
            raise Overtaken("overtaken", f"{self.subject} must be read again")
        headers = draft.headers
        if earlier := signpost(self.sequences):
            headers = {**(headers or {}), **earlier}
        sequence = await self.journal.append(
            self.subject, draft.line, after=self.sequence, headers=headers
        )
        self.fold(draft.record, draft.line)
        self._note(draft.record, draft.line, sequence)
        await self.stored()

    async def stored(self) -> None:
        """Called when this process has stored the last record."""

    async def extend(
        self, next_draft: Callable[[], PendingRecord[R] | None], *, fresh: bool
    ) -> None:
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

    def _note(self, record: R, line: bytes, sequence: int) -> None:
        self.sequence, self.head = sequence, digest(line)
        self.sequences.append(sequence)
        self._prevs.append(record.prev)

    def _is_stray(self, record: R) -> bool:
        """Whether it lost a race that a 2.9 cluster let both writers win, or follows such a one."""
        rival = record.seq < len(self._prevs) and record.prev == self._prevs[record.seq]
        return rival or record.prev in self._strays


def mended_at(head: str) -> bytes:
    """It ends with random digits, so that no two such messages have one hash."""
    return MENDED + f"{head} {secrets.token_hex(8)}".encode()


def wall_clock() -> int:
    """A record's time: milliseconds since 1970."""
    return time.time_ns() // 1_000_000
