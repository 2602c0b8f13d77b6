"""Stores a game from a file, once it has passed its audit."""

from pathlib import Path

from littletown.aggregate.log import Log
from littletown.events import limits
from littletown.services.audit import check_log
from littletown.services.exports import is_export, read_export
from littletown.services.files import naming, read_bytes, scoresheet_in
from littletown.services.referee import Referee
from littletown.services.referee.shelves import Shelf


async def import_file(referee: Referee, path: Path) -> Log:
    """The game as it is now stored. Importing the same file again changes nothing."""
    with naming(path):
        data = read_bytes(path, limits.GAME_FILE_BYTES)
        if is_export(data):
            check_log(data)
            return await _import_log(referee, read_export(data))
        log = scoresheet_in(data, path)
        # Its deal is marked as stated, so this referee's seal claims no more than a legal game.
        return await referee.put(log.prefix(len(log.lines) - 1) if log.table.sealed else log)


async def _import_log(referee: Referee, log: Log) -> Log:
    """Adds no record of this referee's, so that the rest of the game can still be imported."""
    await referee.store.put(Shelf(log.id), log)
    return await referee.load(log.id)
