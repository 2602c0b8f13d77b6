"""A copy of the directory's rows in SQLite, indexed for paging and filters."""

import sqlite3
import weakref
from contextlib import suppress
from pathlib import Path

from littletown.events.text import name_key
from littletown.services.store.directory.stream import Revision

_BUSY_SECONDS = 1.0
# `status` is null for a log that is not listed. Each filter has an index that ends in `first`, the
# order of the list, so that a page costs the same in a store of any size.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS logs (subject TEXT PRIMARY KEY, seq, data, kind, status, first, timed);
CREATE INDEX IF NOT EXISTS logs_by_seq ON logs (seq);
CREATE INDEX IF NOT EXISTS logs_by_kind ON logs (kind, first);
CREATE INDEX IF NOT EXISTS logs_by_status ON logs (kind, status, first);
CREATE TABLE IF NOT EXISTS seats (subject TEXT, name, status, first, PRIMARY KEY (subject, name));
CREATE INDEX IF NOT EXISTS seats_by_name ON seats (name, first);
CREATE INDEX IF NOT EXISTS seats_by_status ON seats (name, status, first);
"""


class Mirror:
    """Processes may share the file at `path`. With no path, the copy is in memory."""

    def __init__(self, path: Path | None = None) -> None:
        if path:
            # If this fails, so does SQLite.
            with suppress(OSError):
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._db = sqlite3.connect(path or ":memory:", _BUSY_SECONDS, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript(_SCHEMA)

    @property
    def end(self) -> int:
        """The sequence in the stream up to which it has been copied."""
        return self._db.execute("SELECT max(seq) FROM logs").fetchone()[0] or 0

    def add(self, after: int, revisions: list[Revision]) -> None:
        """Copies the stream's messages that follow `after`, unless that would leave a gap."""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if (end := self.end) < after:
                raise sqlite3.OperationalError("another process has emptied the mirror")
            for revision in (each for each in revisions if each.seq > end):
                subject, row = revision.subject, revision.row
                status = row.listed.status if row.listed else None
                kind = subject.partition(".")[0]
                db.execute(
                    "REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (subject, revision.seq, revision.data, kind, status, row.first, row.timed),
                )
                db.execute("DELETE FROM seats WHERE subject = ?", (subject,))
                for player in row.game.players if row.game and status else ():
                    seat = (subject, _key(player.name), status, row.first)
                    db.execute("REPLACE INTO seats VALUES (?, ?, ?, ?)", seat)

    def copy(self) -> "Mirror":
        copy = Mirror()
        self._db.backup(copy._db)
        return copy

    def clear(self) -> None:
        with self._db as db:
            db.execute("DELETE FROM logs")
            db.execute("DELETE FROM seats")

    def latest(self, subject: str) -> Revision:
        found = self._db.execute("SELECT seq, data FROM logs WHERE subject = ?", (subject,))
        return Revision(subject, *found.fetchone() or ())

    def subjects(self) -> set[str]:
        return {subject for (subject,) in self._db.execute("SELECT subject FROM logs")}

    def count(self, kind: str) -> int:
        query = "SELECT count(status) FROM logs WHERE kind = ?"
        return int(self._db.execute(query, (kind,)).fetchone()[0])

    def newest(
        self,
        kind: str,
        *,
        status: str | None = None,
        player: str | None = None,
        timed: bool | None = None,
        before: int | None = None,
        limit: int = -1,
    ) -> list[Revision]:
        """The listed rows that pass every filter that is not None, the newest log first."""
        # CROSS JOIN makes SQLite start from the player's seats.
        tables = "logs AS t" if player is None else "seats AS t CROSS JOIN logs USING (subject)"
        filters = {
            "kind = ?": kind,
            "t.status = ?": status,
            "name = ?": None if player is None else _key(player),
            "timed = ?": timed,
            "t.first < ?": before,
        }
        given = {test: value for test, value in filters.items() if value is not None}
        query = (
            f"SELECT subject, seq, data FROM {tables} WHERE t.status IS NOT NULL "
            f"AND {' AND '.join(given)} ORDER BY t.first DESC LIMIT ?"
        )
        return [Revision(*found) for found in self._db.execute(query, (*given.values(), limit))]


def _key(name: str) -> bytes:
    return name_key(name).encode(errors="surrogatepass")
