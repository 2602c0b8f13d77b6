"""The starts and ends of games and tournaments, in the journal's order, for each audience.

A fork that was hidden is announced to everyone at the point where it came out of hiding, so that
nobody who resumes the feed misses it.
"""

from sqlite3 import Connection
from typing import NamedTuple

from littletown.services.store.directory.keys import EVERYONE, Keys

SCHEMA = """
CREATE TABLE IF NOT EXISTS feed (
    audience, sequence, first, is_end, log, PRIMARY KEY (log, is_end, audience)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS feed_in_order ON feed (audience, sequence, first, is_end);
"""
_AFTER = """
SELECT sequence, feed.first, is_end, subject FROM feed CROSS JOIN logs ON id = log
WHERE audience = ? AND (sequence, feed.first, is_end) > (?, ?, ?) AND sequence <= ?
AND NOT EXISTS (
    SELECT 1 FROM feed AS own
    WHERE own.log = feed.log AND own.is_end = feed.is_end AND own.audience IN ({earlier})
)
ORDER BY sequence {order}, feed.first {order}, is_end {order} LIMIT ?
"""
_PLACE = """
SELECT sequence, feed.first, is_end FROM logs CROSS JOIN feed ON log = id
WHERE subject = ? AND is_end = ? AND audience = ? AND sequence <= ?
"""


class Place(NamedTuple):
    """Where an announcement stands in the feed. `first` orders those that one record caused."""

    sequence: int
    first: int = 2**62
    is_end: bool = True


def add(db: Connection, log: int, keys: Keys, public_from: int | None) -> None:
    audiences = dict.fromkeys(keys.audiences, 0) | ({EVERYONE: public_from} if public_from else {})
    db.executemany(
        "INSERT INTO feed VALUES (?, ?, ?, ?, ?)",
        [
            (audience, max(sequence, earliest), keys.first, is_end, log)
            for audience, earliest in audiences.items()
            for is_end, sequence in enumerate((keys.started, keys.ended))
            if sequence
        ],
    )


def remove(db: Connection, log: int) -> None:
    db.execute("DELETE FROM feed WHERE log = ?", (log,))


def place_of(
    db: Connection, audiences: list[str], subject: str, is_end: bool, complete: int
) -> Place | None:
    for audience in audiences:
        if found := db.execute(_PLACE, (subject, is_end, audience, complete)).fetchone():
            return Place(*found)
    return None


def after(
    db: Connection, audiences: list[str], place: Place, complete: int, limit: int
) -> list[tuple[Place, str]]:
    """The next places with their logs' subjects. Each is told once, to its first audience."""
    return sorted(_told(db, audiences, place, complete, limit, "ASC"))[:limit]


def latest(db: Connection, audiences: list[str], complete: int) -> tuple[Place, str] | None:
    return max(_told(db, audiences, Place(0), complete, 1, "DESC"), default=None)


def _told(
    db: Connection, audiences: list[str], place: Place, complete: int, limit: int, order: str
) -> list[tuple[Place, str]]:
    found = []
    for number, audience in enumerate(audiences):
        query = _AFTER.format(earlier=", ".join("?" * number), order=order)
        values = (audience, *place, complete, *audiences[:number], limit)
        found += [(Place(*each[:3]), each[3]) for each in db.execute(query, values)]
    return found
