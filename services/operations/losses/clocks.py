"""Gives running clocks back the time in which a loss kept their players from moving."""

from collections.abc import Callable, Collection
from contextlib import suppress

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.events.canonical import encode
from littletown.events.errors import DamagedLog, NotFound
from littletown.events.records import Record
from littletown.services.referee.lockouts import token_subjects
from littletown.services.referee.outages import running_deadline
from littletown.services.referee.timekeeper import Timekeeper
from littletown.services.store.broker import Journal
from littletown.services.store.chain import PendingRecord
from littletown.services.store.directory import Directory
from littletown.services.store.games import GameStore

Now = Callable[[], int]


async def referees_time(journal: Journal) -> Now:
    """The clock of the running referees, or else one that starts at the wall clock's time."""
    keeper = Timekeeper(journal)
    await keeper.join()
    return keeper.now


def outage_record(log: Log, now: int) -> Record | None:
    """It gives back the time since the last record. None if no clock is running."""
    table = log.table
    if running_deadline(table) is None or procedure.owed(table, -1):
        return None
    return log.draft(procedure.giving_back(table, table.time, now), now)


async def end_lockouts(journal: Journal, lost: Collection[str], now: Now) -> None:
    """Call it before the `lost` subjects open again, since time-outs are recorded from then on."""
    games = {subject.removeprefix("seats.") for subject in lost if subject.startswith("seats.")}
    if any(subject.startswith("player.") for subject in lost):
        games.update(await Directory(journal).unfinished(timed=True))
    store, began = GameStore(journal), now()

    def next_draft(log: Log) -> PendingRecord[Record] | None:
        if log.table.time >= began or not any(each in lost for each in token_subjects(log.table)):
            return None
        record = outage_record(log, now())
        return PendingRecord(record, encode(record)) if record else None

    for game in games:
        # A game that is held itself gets its time back when it is opened.
        with suppress(DamagedLog, NotFound):
            await store.extend(game, next_draft)
