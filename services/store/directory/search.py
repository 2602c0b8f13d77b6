"""Finds the newest rows that pass some filters, at a cost that follows the page, not the store."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from littletown.services.store.directory.keys import Keys, name_tag, searchable
from littletown.services.store.directory.stream import Revision

# Each tag is stored with the game's status and with none, and in the order of the list.
# `endings` has every ending of every name, so that any part of a name is the start of one.
SCHEMA = """
CREATE TABLE IF NOT EXISTS tags (
    tag, status, first, log, PRIMARY KEY (tag, status, first, log)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS endings (ending, tag, PRIMARY KEY (ending, tag)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS logs_by_time ON logs (updated, first);
"""
_ENDING_BYTES = 24
_NEWEST = 2**62
# Counting the entries of an index costs about this many times less than testing their rows.
_COUNTED_PER_TESTED = 8

Values = tuple[object, ...]


class Filter(NamedTuple):
    """`source` selects `first` and `log` of what may pass `test`, newest first if `ordered`."""

    source: str
    source_values: Values
    test: str
    test_values: Values
    ordered: bool = False


class Search:
    """`complete` is the journal's sequence up to which every row is known to be up to date."""

    def __init__(self, db: Connection, complete: int, status: str | None = None) -> None:
        self._db, self._complete, self._status = db, complete, status or ""
        self._tags: list[Sequence[str]] = []
        self._others: list[Filter] = []

    def tagged(self, *any_of: str) -> "Search":
        """Every search needs one of these. Give the filters that are likely to be narrow first."""
        self._tags.append(any_of)
        return self

    def named(self, part: str) -> None:
        text = searchable(part)
        start = text[:_ENDING_BYTES]
        source = (
            "SELECT first, log FROM endings CROSS JOIN tags USING (tag) "
            "WHERE ending >= ? AND ending < ? AND status = ?"
        )
        values = (start, start + b"\xff", self._status)
        self._others.append(Filter(source, values, "instr(names, ?)", (text,)))

    def since(self, time_ms: int) -> None:
        source = "SELECT first, id AS log FROM logs WHERE updated >= ?"
        self._others.append(Filter(source, (time_ms,), "updated >= ?", (time_ms,)))

    def count(self) -> int:
        """How many rows have the first tag."""
        return self._size(self._filters(_NEWEST)[0], -1)

    def place_of(self, subject: str) -> int | None:
        """Where a log stands in the list, if it passes the filters."""
        only = Filter("SELECT first, id AS log FROM logs WHERE subject = ?", (subject,), "", ())
        found = self._read(only, 1, _NEWEST, 1)
        return found[0].row.first if found else None

    def newest(self, limit: int | None = None, before: int | None = None) -> list[Revision]:
        """Reads a broad filter's index from its newest end, or all of a narrow one's.

        Which is cheaper isn't known beforehand, so both get a budget that grows until one is done.
        """
        before = before or _NEWEST
        filters = self._filters(before)
        if limit is None:
            return self._read(filters[0], None, before, -1)
        budget = 2 * limit
        while True:
            most = budget * _COUNTED_PER_TESTED
            sizes = {each: self._size(each, most) for each in filters}
            narrowest = min(filters, key=sizes.__getitem__)
            if sizes[narrowest] > budget:
                in_order = min((each for each in filters if each.ordered), key=sizes.__getitem__)
                if len(found := self._read(in_order, budget, before, limit)) == limit:
                    return found
            if sizes[narrowest] < most:
                return self._read(narrowest, None, before, limit)
            budget *= 4

    def _filters(self, before: int) -> list[Filter]:
        return [*(self._tag_filter(tags, before) for tags in self._tags), *self._others]

    def _tag_filter(self, tags: Sequence[str], before: int) -> Filter:
        one = "SELECT first, log FROM tags WHERE tag = ? AND status = ? AND first < ?"
        return Filter(
            f"{' UNION '.join([one] * len(tags))} ORDER BY first DESC, log DESC",
            tuple(value for tag in tags for value in (tag, self._status, before)),
            f"EXISTS (SELECT 1 FROM tags WHERE tag IN ({', '.join('?' * len(tags))}) "
            "AND status = ? AND tags.first = logs.first AND tags.log = id)",
            (*tags, self._status),
            ordered=True,
        )

    def _size(self, filter: Filter, most: int) -> int:
        query = f"SELECT count(*) FROM ({filter.source} LIMIT ?)"
        return int(self._db.execute(query, (*filter.source_values, most)).fetchone()[0])

    def _read(self, along: Filter, budget: int | None, before: int, limit: int) -> list[Revision]:
        """The newest rows that pass all filters, among the first `budget` that `along` selects."""
        # A tag's index is exact, so its rows need no second test.
        tests = [each for each in self._filters(before) if not (each.ordered and each == along)]
        source = along.source
        if not along.ordered:
            source = f"SELECT DISTINCT first, log FROM ({source}) ORDER BY first DESC"
        # CROSS JOIN keeps the source's order. A second ORDER BY would test every row of it first.
        query = (
            f"SELECT subject, seq, data FROM ({source} LIMIT ?) CROSS JOIN logs ON id = log "
            "WHERE logs.first < ? AND started <= ? "
            f"{''.join(f'AND {each.test} ' for each in reversed(tests))} LIMIT ?"
        )
        tested = (value for each in reversed(tests) for value in each.test_values)
        # SQLite keeps the order of a subquery only if that has a limit.
        most = _NEWEST if budget is None else budget
        values = (*along.source_values, most, before, self._complete, *tested, limit)
        return [Revision(*found) for found in self._db.execute(query, values)]


def add(db: Connection, log: int, keys: Keys, tags: Iterable[str]) -> None:
    db.executemany("INSERT INTO tags VALUES (?, ?, ?, ?)", _entries(log, keys, tags))
    for name in keys.names:
        text, tag = searchable(name), name_tag(name)
        put = "INSERT OR IGNORE INTO endings VALUES (?, ?)"
        if db.execute(put, (text[:_ENDING_BYTES], tag)).rowcount:
            endings = (text[start : start + _ENDING_BYTES] for start in range(1, len(text)))
            db.executemany(put, ((ending, tag) for ending in endings))


def remove(db: Connection, log: int, keys: Keys, tags: Iterable[str]) -> None:
    query = "DELETE FROM tags WHERE tag = ? AND status = ? AND first = ? AND log = ?"
    db.executemany(query, _entries(log, keys, tags))


def _entries(log: int, keys: Keys, tags: Iterable[str]) -> list[Values]:
    return [(tag, status, keys.first, log) for tag in tags for status in {"", keys.status}]
