"""Every win rate of a report, beside what its players usually win, and which of them stand out.

A choice is compared within each player's own games, as in the Cochran-Mantel-Haenszel test. So a
building gets no credit for being a strong player's favourite.
"""

from typing import Any

from littletown.services.analysis.estimates import Wins, marked, wins
from littletown.services.analysis.schema import Database

Compared = dict[tuple[Any, ...], Wins]

_PEERS = "who, seats"
# For each list: the columns that name a choice, the rows of the seats that made it, and the
# columns that make other seats their peers.
_CHOICES = {
    "seats": (
        "size, number",
        "(SELECT game, seat, seats AS size, seat AS number FROM sample)",
        _PEERS,
    ),
    "buildings": ("building", "buildings", _PEERS),
    "cards": ("card", "artisans WHERE card IS NOT NULL", _PEERS),
    "objectives": ("objective", "objectives JOIN chosen USING (game) WHERE shown = 'all'", _PEERS),
    "cells": (
        "board, terrain, cell",
        "moves JOIN chosen USING (game) WHERE kind = 'gather'",
        _PEERS,
    ),
    # Later seats can't open where the first one did, so an opening would stand for a seat.
    "openings": ("board, opening", "openings", f"{_PEERS}, seat"),
    "paces": ("pace", "paces", _PEERS),
}


def compare(database: Database, *, both_ways: bool) -> tuple[dict[str, Compared], int]:
    """Each list's win rates by their keys, and the number of comparisons that marks allow for."""
    lists = {name: _choices(database, *choice) for name, choice in _CHOICES.items()}
    lists["players"] = _records(
        database, "SELECT name, sum(win), count(*), avg(1 / seats) FROM sample GROUP BY ALL"
    )
    lists["head_to_head"] = _records(
        database,
        f"""SELECT a.name, b.name, sum((sign(b.place - a.place) + 1) / 2), count(*), 0.5::DOUBLE
        FROM sample a JOIN players b USING (game)
        WHERE a.name {"!=" if both_ways else "<"} b.name GROUP BY ALL""",
    )
    count = sum(each.p_value is not None for found in lists.values() for each in found.values())
    return {
        name: {key: marked(each, count) for key, each in found.items()}
        for name, found in lists.items()
    }, count


def _records(database: Database, query: str) -> Compared:
    return {row[:-3]: wins(*row[-3:]) for row in database.execute(query).fetchall()}


def _choices(database: Database, keys: str, source: str, peers: str) -> Compared:
    """`lean` is how much more a seat made the choice than its peers, `luck` how much more it won.

    The seats of one game or deal don't win independently: when one wins, the others lose.
    `linked` is the variance that this adds. It is noisy, so it never takes variance away.
    """
    query = f"""
        WITH rated AS (
            SELECT game, seat, deal, win, dense_rank() OVER (ORDER BY {peers}) AS peers,
                avg(win) OVER alike AS usual, coalesce(var_samp(win) OVER alike, 0) AS spread,
                count(*) OVER alike AS peer_count
            FROM sample WINDOW alike AS (PARTITION BY {peers})
        ), made AS (
            SELECT DISTINCT {keys}, game, seat, 1 AS took FROM {source}
        ), shares AS (
            SELECT {keys}, peers, count(*) / any_value(peer_count) AS share
            FROM made JOIN rated USING (game, seat) GROUP BY ALL
        ), terms AS (
            SELECT *, coalesce(took, 0) - share AS lean, win - usual AS luck
            FROM shares JOIN rated USING (peers) LEFT JOIN made USING ({keys}, game, seat)
        ), deals AS (
            SELECT {keys}, sum(took * win) AS won, count(took) AS n, sum(took * usual) AS usual,
                sum(lean * lean * spread) AS variance,
                sum(lean * luck) ** 2 - sum((lean * luck) ** 2) AS linked
            FROM terms GROUP BY {keys}, deal
        )
        SELECT {keys}, sum(won), sum(n), sum(usual) / sum(n),
            sum(variance) + greatest(sum(linked), 0)
        FROM deals GROUP BY {keys}
    """
    return {row[:-4]: wins(*row[-4:]) for row in database.execute(query).fetchall()}
