"""A game from its start: each record in words, with the scores after it. All of it is public."""

from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.projections.feed import event


class Moment(Struct, frozen=True):
    """`move` is how many moves there now are. `scores` are in turn order, once there is one."""

    seq: int
    move: int
    round: int
    by: str | None
    text: str
    scores: tuple[int, ...]


def timeline(log: Log, after: int = -1) -> list[Moment]:
    """The moments of the records whose number is above `after`."""
    moments = []
    for record, table in log.steps():
        if record.seq > after:
            told, state = event(record, table), table.state
            scores = tuple(player.score for player in state.players) if state else ()
            round = state.round if state else 0
            moments.append(Moment(record.seq, told.move, round, told.by, told.text, scores))
    return moments
