"""Which time a game gets back, from the spans in which no referee could take a move."""

from collections.abc import Iterable

from littletown.aggregate.game.table import Table

Span = tuple[int, int]
"""The start and the end of an outage."""

KEPT = 16


def running_deadline(table: Table) -> int | None:
    """That of the player to move, or of the check-in."""
    return table.check_in_deadline if table.state is None else table.deadline


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """In order, with no overlap. Past `KEPT` the oldest become one, so that none is forgotten."""
    kept: list[Span] = []
    for since, until in sorted(spans):
        if kept and since <= kept[-1][1]:
            kept[-1] = kept[-1][0], max(until, kept[-1][1])
        else:
            kept.append((since, until))
    if len(kept) > KEPT:
        kept[: 1 - KEPT] = [(kept[0][0], kept[-KEPT][1])]
    return tuple(kept)


def owed_since(table: Table, spans: Iterable[Span]) -> int | None:
    """The start of the first outage that the running clock has been charged for.

    An `outage` record restarts the clock after the span's end, so no span is given back twice.
    """
    since = min((since for since, until in spans if table.turn_began < until), default=None)
    return since if since is not None and had_time_left(table, since) else None


def had_time_left(table: Table, time: int) -> bool:
    deadline = running_deadline(table)
    return deadline is not None and deadline > max(time, table.turn_began)
