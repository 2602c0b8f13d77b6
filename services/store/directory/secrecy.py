"""When a fork comes out of hiding. It is the rule of `store/secrecy.py`, on rows and not logs."""

from collections.abc import Callable
from sqlite3 import Connection

from littletown.services.store.directory.keys import Keys
from littletown.services.store.directory.rows import LogRow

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
    for id in {*keys.ancestors, *keys.mirrors} if keys else ():
        db.execute("INSERT INTO awaits VALUES (?, ?)", (subject, f"game.{id}"))


def waiting_for(db: Connection, subject: str) -> list[str]:
    """The subjects of the forks that may be hidden because of this game."""
    return [fork for (fork,) in db.execute(_WAITING, (subject,))]


def public_from(id: str, keys: Keys, row_of: Callable[[str], LogRow]) -> int | None:
    """The journal's sequence from which anyone may see this game, or None while it is hidden."""
    if not keys.public:
        return None
    relatives: dict[str, LogRow] = {}
    unread, seen = {*keys.ancestors, *keys.mirrors}, {id}
    while unread := unread - seen:
        seen.add(other := unread.pop())
        row = row_of(f"game.{other}")
        if row.started:
            relatives[other] = row
            unread.update(row.ancestors)
        # A mirror may be still to come. An ancestor that is not here is not played here.
        elif other in keys.mirrors or (row.first and not row.game):
            return None
    here = {id, *relatives}
    ancestors = {id: keys.ancestors} | {other: row.ancestors for other, row in relatives.items()}
    # Only the first games of a family hold its secrets. If there is no first, all of them do.
    first = {other for other in here if here.isdisjoint(ancestors[other])}
    sequence = keys.started
    for other in (first or here) - {id}:
        if not (row := relatives[other]).ended:
            return None
        # An ancestor that is imported after its fork doesn't announce that fork a second time.
        if other in keys.mirrors or row.started < keys.started:
            sequence = max(sequence, row.started, row.ended)
    return sequence
