"""What this data directory has seen in one store, kept outside it so that a loss shows.

A write costs one line in a file of this process, which a kill can't take back. About once a
second the lines are moved to SQLite, which all processes share and which finds them by subject.
"""

import asyncio
import logging
import os
import secrets
import sqlite3
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from io import FileIO
from pathlib import Path

import msgspec

from littletown.events.canonical import UNREADABLE, digest
from littletown.services.store.broker.connection import Delivery
from littletown.services.store.broker.entry import Entry

if sys.platform != "win32":
    import fcntl

CHAINED = ("game.", "tournament.", "player.")
"""These subjects are hash chains, so their newest message vouches for all before it."""
NOTICES = "losses"
VISITORS = "visitors"
BOOKKEEPING = ("probe", NOTICES, VISITORS)
"""Subjects that hold nobody's data."""

_SAVE_SECONDS = 1.0
_BUSY_SECONDS = 1.0
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS marks (
    subject, slot, sequence, hash, seq, PRIMARY KEY (subject, slot)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS marks_by_sequence ON marks (sequence);
"""
_PUT = """
INSERT INTO marks VALUES (?, ?, ?, ?, ?) ON CONFLICT (subject, slot) DO UPDATE
SET (sequence, hash, seq) = (excluded.sequence, excluded.hash, excluded.seq)
WHERE excluded.sequence > sequence
"""

_log = logging.getLogger("littletown.broker")


class Mark(msgspec.Struct, frozen=True, gc=False):
    """Evidence that a message was stored. `seq` is its number in its log, if it is a record."""

    subject: str
    sequence: int
    hash: str
    seq: int | None = None

    @property
    def slot(self) -> str:
        """A chained subject keeps one mark, and any other one for each message."""
        return "" if self.subject.startswith(CHAINED) else self.hash


class _Numbered(msgspec.Struct, gc=False):
    seq: int | None = None


_decode_numbered = msgspec.json.Decoder(_Numbered).decode
_encode = msgspec.json.Encoder().encode


def mark_of(entry: Entry) -> Mark:
    try:
        seq = _decode_numbered(entry.data).seq if entry.subject.startswith(CHAINED) else None
    except UNREADABLE:
        seq = None
    return Mark(entry.subject, entry.sequence, digest(entry.data), seq)


class Marks:
    """Play never waits on a failing file: the marks are then in memory, and `failure` says why."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.failure: str | None = None
        self._passed: dict[str, Delivery] = {}
        self._unsaved: dict[str, dict[str, Mark]] = {}
        self._lines: FileIO | None = None
        self._timer: asyncio.TimerHandle | None = None
        try:
            self._db = self._connect()
        except (OSError, sqlite3.Error) as error:
            self._fail(error)
            self.path = None
            self._db = self._connect()

    def saw(self, entry: Entry) -> Mark | None:
        """Keeps a mark of a message that was read. It reaches the disk within a second."""
        if entry.subject in BOOKKEEPING:
            return None
        self._keep(mark := mark_of(entry))
        return mark

    def passed(self, subject: str, message: Delivery) -> None:
        """As `saw`, for a record of a chain. Only the last that passes before a save is hashed."""
        self._passed[subject] = message
        if not self._timer:
            self._save_soon()

    def wrote(self, entry: Entry) -> None:
        """As `saw`, but the mark has left the process when this returns."""
        if (mark := self.saw(entry)) and self.path:
            try:
                self._lines = self._lines or self._new_lines(self.path)
                self._lines.write(_encode(mark) + b"\n")
            except OSError as error:
                self._fail(error)

    def of(self, subject: str) -> list[Mark]:
        self._mark_passed(subject)
        found = {mark.slot: mark for mark in self._select("WHERE subject = ?", subject)}
        for slot, mark in self._unsaved.get(subject, {}).items():
            if slot not in found or found[slot].sequence < mark.sequence:
                found[slot] = mark
        return list(found.values())

    def newest(self, most: int = -1) -> list[Mark]:
        """The saved marks, the highest sequence first."""
        return self._select("ORDER BY sequence DESC LIMIT ?", most)

    def drop(self, marks: Iterable[Mark]) -> None:
        self.save()
        keys = [(mark.subject, mark.sequence, mark.hash) for mark in marks]
        self._change("DELETE FROM marks WHERE subject = ? AND sequence = ? AND hash = ?", keys)

    def gather(self) -> None:
        """Saves the lines of every process, and removes the files of those that were killed."""
        abandoned = []
        for path in self.path.parent.glob(f"{self.path.stem}.*.lines") if self.path else ():
            with suppress(OSError), path.open("rb") as file:
                # Its writer locks it before the first line, so only an empty one may be unlocked.
                if os.fstat(file.fileno()).st_size and _lock(file.fileno()):
                    abandoned.append(path)
                for line in file:
                    with suppress(*UNREADABLE):
                        self._keep(msgspec.json.decode(line, type=Mark))
        if self.save():
            for path in abandoned:
                with suppress(OSError):
                    path.unlink()

    def save(self) -> bool:
        for subject in list(self._passed):
            self._mark_passed(subject)
        if self._timer:
            self._timer.cancel()
            self._timer = None
        rows = [
            (mark.subject, slot, mark.sequence, mark.hash, mark.seq)
            for slots in self._unsaved.values()
            for slot, mark in slots.items()
        ]
        if rows and not self._change(_PUT, rows):
            return False
        self._unsaved.clear()
        if lines := self._lines:
            self._lines = None
            with suppress(OSError):
                lines.close()
                Path(str(lines.name)).unlink()
        return True

    def close(self) -> None:
        self.save()
        self._db.close()
        if self._lines:
            self._lines.close()

    def _keep(self, mark: Mark) -> None:
        slots, slot = self._unsaved.setdefault(mark.subject, {}), mark.slot
        if slot not in slots or slots[slot].sequence < mark.sequence:
            slots[slot] = mark
        if not self._timer:
            self._save_soon()

    def _mark_passed(self, subject: str) -> None:
        if message := self._passed.pop(subject, None):
            self.saw(Entry(subject, message.numbers[0], message.data, {}))

    def _save_soon(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_SAVE_SECONDS, self.save)

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        db = sqlite3.connect(self.path or ":memory:", _BUSY_SECONDS, check_same_thread=False)
        for tries_left in reversed(range(100)):
            try:
                db.executescript(_SCHEMA)
                break
            except sqlite3.Error as error:
                # SQLite doesn't wait for another process that is making the same file.
                if not tries_left or "locked" not in str(error):
                    db.close()
                    raise
                db.execute("PRAGMA busy_timeout = 10")
                time.sleep(0.01)
        db.execute(f"PRAGMA busy_timeout = {int(_BUSY_SECONDS * 1000)}")
        return db

    def _new_lines(self, path: Path) -> FileIO:
        lines = FileIO(path.with_suffix(f".{secrets.token_hex(6)}.lines"), "x")
        _lock(lines.fileno())
        return lines

    def _select(self, where: str, *values: str | int) -> list[Mark]:
        try:
            rows = self._db.execute(
                f"SELECT subject, sequence, hash, seq FROM marks {where}", values
            )
            return [Mark(*row) for row in rows]
        except sqlite3.Error as error:
            self._fail(error)
            return []

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> bool:
        try:
            with self._db as db:
                db.executemany(statement, rows)
        except sqlite3.Error as error:
            self._fail(error)
            return False
        return True

    def _fail(self, error: Exception) -> None:
        if not self.failure:
            self.failure = f"{self.path} can't be used ({error}), so lost records may go unseen"
            _log.warning("%s", self.failure)


def _lock(file: int) -> bool:
    """Windows needs no lock, since it refuses to delete a file that is open."""
    if sys.platform != "win32":
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
