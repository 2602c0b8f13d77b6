"""What has happened since a seat's last turn. All of it is public."""

from collections.abc import Iterator

from littletown.aggregate.game.log import Log
from littletown.events.facts import Built, Placed, TurnPassed, Used
from littletown.events.records import PLAYER, Dealt, Forked, Moved, Record


def recap(log: Log, name: str) -> list[Record]:
    """The others' records since `name` last ended a turn, the referee's and operator's too."""
    found = []
    for record in reversed(log.records if log.table.status == "playing" else []):
        body, own = record.body, record.actor == PLAYER + name
        ended_turn = isinstance(body, Moved) and any(type(f) is TurnPassed for f in body.facts)
        if isinstance(body, Dealt) or (own and ended_turn):
            break
        if not own and not isinstance(body, Forked):
            found.append(record)
    return found[::-1]


def cells_touched(records: list[Record]) -> Iterator[tuple[str, int]]:
    """Each cell where these records gather, build or use a building, with the seat that does."""
    for record in records:
        for fact in record.body.facts if isinstance(record.body, Moved) else ():
            if isinstance(fact, Placed | Built | Used) and fact.cell:
                yield fact.cell, fact.seat
