"""What is remembered of a log that was read, so that it need not be read again."""

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.projections.rows_of_game import relatives


class Item(Struct, frozen=True, gc=False, array_like=True):
    """`length` and `tip` leave out the seal, which changes no row."""

    stamp: str
    game: str
    length: int
    tip: str
    ended: bool
    relatives: tuple[str, ...]

    @staticmethod
    def of(log: Log, stamp: str) -> "Item":
        length = len(log.lines) - (log.table.sealed is not None)
        tip, ended = digest(log.lines[length - 1]), log.table.status == "finished"
        return Item(stamp, log.id, length, tip, ended, tuple(relatives(log)))
