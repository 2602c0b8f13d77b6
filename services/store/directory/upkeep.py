"""Keeps the rows up to date with the journal, and the mirror with the rows."""

import asyncio
import sqlite3
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
import structlog

from littletown.events.canonical import digest
from littletown.events.errors import Unreachable
from littletown.services.store.broker import Entry, Journal, api
from littletown.services.store.broker.marks import NOTICES
from littletown.services.store.directory.consumer import Consumer, scan
from littletown.services.store.directory.mirror import Mirror
from littletown.services.store.directory.rows import KINDS, LogRow
from littletown.services.store.directory.search import Search
from littletown.services.store.directory.stream import Revision, RowStream
from littletown.services.store.directory.summariser import Summariser
from littletown.services.store.lock import FailFastLock

T = TypeVar("T")
Revise = Callable[[str, LogRow], Awaitable[LogRow | None]]
"""Is given a subject and its stored row, and gives the row to store instead, if any."""

_WRITES_AT_ONCE = 64

logger = structlog.get_logger()


class Upkeep:
    """With a `data_dir`, the mirror is a file there, so the next process reads only changes."""

    def __init__(self, journal: Journal, data_dir: Path | None = None) -> None:
        self._journal = journal
        self._data_dir = data_dir
        self._stream = RowStream(journal)
        self._summariser = Summariser(journal)
        self._identity = ""
        self._mirror: Mirror | None = None
        self._catching_up = FailFastLock()
        self._syncing = FailFastLock()
        self._rounds_begun = self._thorough_round = self._complete = 0
        self._checked_epoch = -1
        self._tried: set[tuple[str, int]] = set()

    async def catch_up(self, *, thorough: bool = True) -> None:
        """Writes the rows of what is new. Unless `thorough`, not those that others are writing."""
        begun = self._rounds_begun
        async with self._catching_up:
            # Callers who queued are all served by one round that began after they came.
            if self._thorough_round > begun:
                return
            self._rounds_begun += 1
            consumer, end = await self._consumer(), await self._journal.end()
            if not await consumer.deliver(self._take, end, thorough=thorough):
                await self.rebuild()
            await self._retry_newer()
            if thorough:
                self._thorough_round, self._complete = self._rounds_begun, end

    async def rebuild(self) -> int:
        """Writes every row anew, each in place of the old one, and gives the number of games."""
        consumer = await self._consumer()
        stale = await self._ask(Mirror.subjects)
        end = await self._journal.end()
        folded: dict[str, LogRow | None] = {}
        written: set[str] = set()

        async def rewritten(subject: str, stored: LogRow) -> LogRow:
            row = folded.get(subject)
            return row if row and row.last >= stored.last else await self._summariser.load(subject)

        async def take(entries: list[Entry]) -> None:
            for subject, own in _by_subject(entries).items():
                stale.discard(subject)
                row = folded.get(subject, None if subject in written else LogRow())
                folded[subject] = row and await self._summariser.fold(row, own)
            # Sealed games are written as the scan goes, so memory holds only the games under way.
            sealed = [subject for subject, row in folded.items() if row and row.sealed]
            await self._revise(sealed, rewritten)
            written.update(sealed)
            for subject in sealed:
                del folded[subject]

        await scan(self._journal, 0, end, take)
        await self._revise([*folded, *stale], rewritten)
        # The consumer comes last: that it exists tells every process that the rows are complete.
        await consumer.create(after=end)
        await consumer.retire_older()
        await self._stream.retire_older()
        return await self._ask(lambda mirror: Search(mirror.db, end).tagged("game").count())

    async def _consumer(self) -> Consumer:
        """Each notice of a loss calls for a new one, and so for a rebuild: rows may be ahead."""
        await self._journal.losses.survey()
        identity, _ = await self._stream.open()
        notice = await self._journal.newest(NOTICES)
        if notice:
            identity += f"-{notice.sequence}-{digest(notice.data)[:8]}"
        return Consumer(self._journal, identity)

    async def _retry_newer(self) -> None:
        """Reads the logs that were too new for the referee that wrote their rows, once each."""

        async def readable(subject: str, _: LogRow) -> LogRow | None:
            return None if (row := await self._summariser.load(subject)).newer else row

        newer = await self._ask(Mirror.of_newer_releases)
        if untried := newer - self._tried:
            await self._revise([subject for subject, _ in untried], readable)
        self._tried = newer

    async def _answer(self, query: Callable[[Mirror, int], T]) -> T:
        """`query` is also given the journal's sequence up to which no row is behind."""
        try:
            await self.catch_up()
        except Unreachable as error:
            if error.code != "store-full":
                raise
            end = await self._journal.end()
            return query(await self._without_writing(end), end)
        return await self._ask(lambda mirror: query(mirror, self._complete))

    async def _without_writing(self, end: int) -> Mirror:
        """An up-to-date mirror for one use, so that a full store can still be listed."""
        mirror, floor = Mirror(), 0
        # There may be no room even for the stream. Then all comes from the journal.
        with suppress(Unreachable):
            taken = await (await self._consumer()).floor()
            mirror, floor = await self._ask(Mirror.copy), taken

        async def take(entries: list[Entry]) -> None:
            for subject, own in _by_subject(entries).items():
                if row := await self._summariser.advance(mirror.latest(subject).row, own):
                    mirror.add(0, [Revision(subject, mirror.end + 1, msgspec.json.encode(row))])

        await scan(self._journal, floor, end, take)
        return mirror

    async def _take(self, entries: list[Entry]) -> None:
        logs = _by_subject(entries)
        await self._revise(logs, lambda subject, row: self._summariser.advance(row, logs[subject]))

    async def _revise(self, subjects: Iterable[str], revise: Revise) -> None:
        """Each write is guarded by the row that it was made from, so none can undo a newer one."""

        async def write(stored: Revision) -> None:
            deadline = time.monotonic() + api.PATIENCE
            while row := await revise(stored.subject, stored.row):
                if await self._stream.put(row, stored):
                    return
                if time.monotonic() > deadline:
                    raise api.leaderless(self._journal.link)
                refused, stored = stored, await self._stream.latest(stored.subject)
                if stored.seq == refused.seq:
                    await asyncio.sleep(api.PAUSE)

        revisions = iter(await self._ask(lambda mirror: list(map(mirror.latest, subjects))))
        while some := list(islice(revisions, _WRITES_AT_ONCE)):
            await asyncio.gather(*map(write, some))

    async def _ask(self, query: Callable[[Mirror], T]) -> T:
        """Runs `query` on an up-to-date mirror. If its file fails, memory takes over."""
        async with self._syncing:
            try:
                return query(await self._synced())
            except sqlite3.DatabaseError as error:
                logger.info("the directory's file can't be used", cause=str(error))
                # A locked or read-only file is left alone. A damaged one is made anew next time.
                if (path := self._path()) and not isinstance(error, sqlite3.OperationalError):
                    for file in path.parent.glob(f"{path.name}*"):
                        with suppress(OSError):
                            file.unlink()
                self._data_dir = self._mirror = None
                return query(await self._synced())

    async def _synced(self) -> Mirror:
        identity, end = await self._stream.open()
        if identity != self._identity or not self._mirror:
            self._identity = identity
            self._mirror = Mirror(self._path())
        mirror = self._mirror
        if self._checked_epoch != (epoch := self._journal.losses.epoch):
            for revision in mirror.newest():
                if not await self._is_of_this_history(revision):
                    mirror.clear()
            self._checked_epoch = epoch
        after = mirror.end
        # Asked again, since another process may just have copied newer rows into the same file.
        if after > end and after > (end := (await self._stream.open())[1]):
            # The stream has lost its newest messages, or is an older copy of itself.
            mirror.clear()
            after = 0
        if after < end:
            async for revisions in self._stream.read(after, end):
                mirror.add(after, revisions)
                after = revisions[-1].seq
        return mirror

    async def _is_of_this_history(self, copied: Revision) -> bool:
        """False if NATS has gone back to before this row, even if it has grown again since."""
        stored, row = await self._stream.latest(copied.subject), copied.row
        if stored.seq <= copied.seq:
            return stored == copied
        entry = await self._journal.at(row.last)
        return bool(
            entry and entry.subject == copied.subject and row.head in ("", digest(entry.data))
        )

    def _path(self) -> Path | None:
        return self._data_dir and self._data_dir / "directory" / f"{self._identity}.sqlite"


def _by_subject(entries: list[Entry]) -> dict[str, list[Entry]]:
    logs = defaultdict[str, list[Entry]](list)
    for entry in entries:
        logs[entry.subject].append(entry)
    return {subject: own for subject, own in logs.items() if subject.startswith(KINDS)}
