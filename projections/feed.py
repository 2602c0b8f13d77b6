"""Each record as anyone may see it, with its story in words."""

from collections.abc import Iterator

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.events.facts import Fact
from littletown.events.records import (
    PLAYER,
    Faulted,
    Forfeited,
    Moved,
    Record,
    Resigned,
    TimeAdded,
    TimedOut,
)
from littletown.projections.story import tell


class Event(Struct, frozen=True):
    """`move` is how many moves there now are. `played` is the move, if this record is one.

    `by` is the player it is about, also where the referee played for them. `signed` says that
    the player signed it, and `added_key` is a key that it added on the token alone.
    """

    game: str
    seq: int
    time: int
    hash: str
    kind: str
    move: int
    by: str | None
    played: str | None
    facts: tuple[Fact, ...]
    text: str
    signed: bool = False
    added_key: str | None = None


def event(record: Record, table: Table) -> Event:
    """`table` is the one just after `record`. Only facts are copied out, and all are public."""
    body = record.body
    by = record.actor.removeprefix(PLAYER) if record.actor.startswith(PLAYER) else None
    if isinstance(body, (Moved, TimedOut, Faulted)) and table.state:
        by = table.state.players[table.mover].name
    elif isinstance(body, (Forfeited, TimeAdded)):
        by = body.name
    elif by not in table.created.setup.players:
        by = None
    text, added_key = tell(record, table, by or ""), None
    if table.added_keys and table.added_keys[-1].seq == record.seq:
        added_key = table.added_keys[-1].key
        text += f" It is signed with a new key, which was added on {by}'s token alone."
    return Event(
        game=record.game,
        seq=record.seq,
        time=record.time,
        hash=table.head,
        kind=str(body.__struct_config__.tag),
        move=table.moves,
        by=by,
        played=body.move if isinstance(body, Moved) else None,
        facts=body.facts
        if isinstance(body, (Moved, TimedOut, Faulted, Resigned, Forfeited))
        else (),
        text=text,
        signed=record.signature is not None,
        added_key=added_key,
    )


def events(log: Log, after: int = -1) -> Iterator[Event]:
    """The events of the records whose number is above `after`."""
    if after == log.table.seq - 1:
        yield event(log.records[-1], log.table)
    elif after < log.table.seq:
        yield from (event(record, table) for record, table in log.steps() if record.seq > after)
