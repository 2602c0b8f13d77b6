"""When a fork comes out of hiding. It is `Referee.is_hidden`, worked out from the rows."""

from collections.abc import Callable
from sqlite3 import Connection

from littletown.services.store.directory.keys import Keys
from littletown.services.store.directory.rows import Row

SCHEMA = """
CREATE TABLE IF NOT EXISTS awaits (fork, game, PRIMARY KEY (fork, game)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS awaits_by_game ON awaits (game);
"""
_WAITING = """
WITH RECURSIVE waiting (fork) AS (
    SELECT fork FROM awaits WHERE game = ?
    UNION SELECT awaits.fork FROM waiting JOIN awaits ON game = waiting.fork
)
SELECT fork FROM waiting
"""


def change(db: Connection, subject: str, keys: Keys | None) -> None:
    db.execute("DELETE FROM awaits WHERE fork = ?", (subject,))
    for id in {*keys.parents, *keys.mirrors} if keys else ():
        db.execute("INSERT INTO awaits VALUES (?, ?)", (subject, f"game.{id}"))


def waiting_for(db: Connection, subject: str) -> list[str]:
    """The subjects of the forks that may be hidden because of this game."""
    return [fork for (fork,) in db.execute(_WAITING, (subject,))]


def public_from(keys: Keys, row_of: Callable[[str], Row]) -> int | None:
    """The journal's sequence from which anyone may see this game, or None while it is hidden."""
    if not keys.public:
        return None
    sequence, awaited, seen = keys.started, {*keys.parents, *keys.mirrors}, set[str]()
    while awaited := awaited - seen:
        seen.add(id := awaited.pop())
        row, is_mirror = row_of(f"game.{id}"), id in keys.mirrors
        damaged = row.first and not row.game
        # A mirror may be still to come. A parent that is not here is not played here.
        if not (row.started or damaged or is_mirror):
            continue
        if not row.ended or not row.started:
            return None
        # A parent that is imported after its fork doesn't announce that fork a second time.
        if is_mirror or row.started < keys.started:
            sequence = max(sequence, row.started, row.ended)
        awaited.update(row.parents)
    return sequence
