"""Finds two histories of one game or tournament among the files of one audit."""

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from littletown.events.errors import InvalidInput

_MARK_BYTES = 16


class Comparison(NamedTuple):
    """With the longest history so far, from `source`. `parts_at` is None if neither departs."""

    source: str
    records: int
    parts_at: int | None


def trail_of(hashes: Iterable[str]) -> bytes:
    """The start of each record's hash, which is enough to tell where two histories part."""
    return bytes.fromhex("".join([hash[: 2 * _MARK_BYTES] for hash in hashes]))


class Histories:
    """The trails are kept in a temporary database, so that memory does not grow with them."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None)
        self._db.executescript(
            "PRAGMA cache_size = -256; PRAGMA journal_mode = OFF;"
            "CREATE TABLE trails (id, key, source, trail, PRIMARY KEY (id, key))"
        )

    def close(self) -> None:
        self._db.close()

    def __contains__(self, id: str) -> bool:
        return self._db.execute("SELECT 1 FROM trails WHERE id = ?", (id,)).fetchone() is not None

    def add(self, id: str, key: str, source: str, trail: bytes) -> Comparison | None:
        """None for the first history of `id` that `key` signed."""
        known = self._db.execute(
            "SELECT source, trail FROM trails WHERE id = ? AND key = ?", (id, key)
        ).fetchone()
        if known is None or (trail != known[1] and trail.startswith(known[1])):
            self._keep(id, key, source, trail)
        if known is None:
            return None
        pairs = enumerate(zip(trail, known[1], strict=False))
        parts_at = next((at // _MARK_BYTES for at, (a, b) in pairs if a != b), None)
        return Comparison(os.fsdecode(known[0]), len(known[1]) // _MARK_BYTES, parts_at)

    def _keep(self, id: str, key: str, source: str, trail: bytes) -> None:
        try:
            row = id, key, os.fsencode(source), trail
            self._db.execute("INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?)", row)
        except sqlite3.OperationalError as error:
            cause = f"can't write the temporary file that compares so many games: {error}"
            raise InvalidInput("unwritable", f"{cause}; set TMPDIR to another folder") from None
