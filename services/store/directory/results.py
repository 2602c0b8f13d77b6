"""Each player's record and rating, folded over the games that count in the order they ended."""

from sqlite3 import Connection

import msgspec

from littletown.projections.profile import Career, careers_after
from littletown.projections.summary import Standing
from littletown.services.store.directory.keys import Keys

# `counted` is the `ended` of the last result that a career includes.
SCHEMA = """
CREATE TABLE IF NOT EXISTS results (ended, subject, seats, PRIMARY KEY (ended, subject));
CREATE TABLE IF NOT EXISTS careers (player TEXT PRIMARY KEY, counted, career);
CREATE INDEX IF NOT EXISTS careers_by_counted ON careers (counted);
"""
# Counting this many takes some tens of milliseconds, during which the process does nothing else.
_AT_ONCE = 200
_decode_seats = msgspec.json.Decoder(list[Standing]).decode
_decode_career = msgspec.json.Decoder(Career).decode


def change(db: Connection, subject: str, old: Keys | None, new: Keys | None) -> None:
    """A rating depends on all that came before, so a change to the past starts them all again."""
    if old and old.result:
        db.execute("DELETE FROM results WHERE ended = ? AND subject = ?", (old.ended, subject))
    if new and new.result:
        seats = msgspec.json.encode(new.result)
        db.execute("INSERT INTO results VALUES (?, ?, ?)", (new.ended, subject, seats))
    if any(keys and keys.result and keys.ended <= _counted(db) for keys in (old, new)):
        db.execute("DELETE FROM careers")


def count_more(db: Connection, complete: int) -> bool:
    """Folds in some results up to the journal's sequence `complete`. False if none is left."""
    query = "SELECT ended, seats FROM results WHERE ended > ? AND ended <= ? ORDER BY ended LIMIT ?"
    if not db.execute(query, (_counted(db), complete, 1)).fetchall():
        return False
    with db:
        db.execute("BEGIN IMMEDIATE")
        found = db.execute(query, (_counted(db), complete, _AT_ONCE)).fetchall()
        for ended, seats in found:
            careers = careers_after(_decode_seats(seats), lambda player: career(db, player))
            for player, changed in careers.items():
                values = (player, ended, msgspec.json.encode(changed))
                db.execute("REPLACE INTO careers VALUES (?, ?, ?)", values)
    return len(found) == _AT_ONCE


def career(db: Connection, player: str) -> Career:
    found = db.execute("SELECT career FROM careers WHERE player = ?", (player,)).fetchone()
    return _decode_career(found[0]) if found else Career()


def _counted(db: Connection) -> int:
    return db.execute("SELECT max(counted) FROM careers").fetchone()[0] or 0
