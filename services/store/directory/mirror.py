"""A copy of the directory's rows in SQLite, with the indexes that answer every question."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from littletown.services.store.directory import feed, results, search, secrecy
from littletown.services.store.directory.keys import EVERYONE, Keys, keys_of, searchable
from littletown.services.store.directory.stream import Revision

_BUSY_SECONDS = 1.0
_VALUES_AT_ONCE = 900
_NEWER = """instr(CAST(data AS TEXT), '"newer":true')"""
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS logs (
    id INTEGER PRIMARY KEY, subject TEXT UNIQUE, seq, first, started, updated, names, data
);
CREATE INDEX IF NOT EXISTS logs_by_seq ON logs (seq);
CREATE INDEX IF NOT EXISTS logs_of_newer_releases ON logs (subject) WHERE {_NEWER};
{search.SCHEMA}{secrecy.SCHEMA}{feed.SCHEMA}{results.SCHEMA}
"""
_PUT = """
INSERT INTO logs (subject, seq, first, started, updated, names, data) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (subject) DO UPDATE SET (seq, first, started, updated, names, data) = (
    excluded.seq, excluded.first, excluded.started, excluded.updated, excluded.names, excluded.data
)
"""


class Mirror:
    """Processes may share the file at `path`. With no path, the copy is in memory."""

    def __init__(self, path: Path | None = None) -> None:
        if path:
            # If this fails, so does SQLite.
            with suppress(OSError):
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.db = sqlite3.connect(path or ":memory:", _BUSY_SECONDS, check_same_thread=False)
        weakref.finalize(self, self.db.close)
        self.db.executescript(_SCHEMA)

    @property
    def end(self) -> int:
        """The sequence in the stream up to which it has been copied."""
        return self.db.execute("SELECT max(seq) FROM logs").fetchone()[0] or 0

    def add(self, after: int, revisions: list[Revision]) -> None:
        """Copies the stream's messages that follow `after`, unless that would leave a gap."""
        with self.db as db:
            db.execute("BEGIN IMMEDIATE")
            if (end := self.end) < after:
                raise sqlite3.OperationalError("another process has emptied the mirror")
            for revision in revisions:
                if revision.seq > end:
                    self._put(revision)

    def _put(self, revision: Revision) -> None:
        db, subject, row = self.db, revision.subject, revision.row
        old, new = keys_of(subject, self.latest(subject).row), keys_of(subject, row)
        updated = row.game.updated if row.game else None
        names = b"\n".join(map(searchable, new.names if new else ()))
        started = new.started if new else None
        db.execute(_PUT, (subject, revision.seq, row.first, started, updated, names, revision.data))
        if new is None or new != old:
            results.change(db, subject, old, new)
            secrecy.change(db, subject, new)
            self._index(subject, old, new)
            for fork in secrecy.waiting_for(db, subject):
                keys = keys_of(fork, self.latest(fork).row)
                self._index(fork, keys, keys)

    def _index(self, subject: str, old: Keys | None, new: Keys | None) -> None:
        db, id = self.db, subject.partition(".")[2]
        (log,) = db.execute("SELECT id FROM logs WHERE subject = ?", (subject,)).fetchone()
        public = new and secrecy.public_from(id, new, lambda game: self.latest(game).row)
        if old:
            search.remove(db, log, old, {*old.tags, EVERYONE})
            feed.remove(db, log)
        if new:
            search.add(db, log, new, new.tags | {EVERYONE} if public else new.tags)
            feed.add(db, log, new, public)

    def copy(self) -> "Mirror":
        copy = Mirror()
        self.db.backup(copy.db)
        return copy

    def clear(self) -> None:
        with self.db as db:
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            for (table,) in tables:
                db.execute(f"DELETE FROM {table}")

    def latest(self, subject: str) -> Revision:
        found = self.db.execute("SELECT seq, data FROM logs WHERE subject = ?", (subject,))
        return Revision(subject, *found.fetchone() or ())

    def stored(self, subjects: Iterable[str]) -> Iterator[Revision]:
        """The rows of those of the subjects that have one."""
        rest = iter(subjects)
        while some := list(islice(rest, _VALUES_AT_ONCE)):
            marks = ", ".join("?" * len(some))
            query = f"SELECT subject, seq, data FROM logs WHERE subject IN ({marks})"
            yield from (Revision(*found) for found in self.db.execute(query, some).fetchall())

    def newest(self) -> list[Revision]:
        """The last row that was copied, if there is one."""
        query = "SELECT subject, seq, data FROM logs ORDER BY seq DESC LIMIT 1"
        return [Revision(*found) for found in self.db.execute(query)]

    def of_newer_releases(self) -> set[tuple[str, int]]:
        """The subject and `seq` of each row whose log its writer could not read."""
        query = f"SELECT subject, seq FROM logs INDEXED BY logs_of_newer_releases WHERE {_NEWER}"
        return set(self.db.execute(query))

    def subjects(self) -> set[str]:
        return {subject for (subject,) in self.db.execute("SELECT subject FROM logs")}
