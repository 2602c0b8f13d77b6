"""How long each move took, less the time in which nobody could move."""

from littletown.events.records import (
    Dealt,
    Forked,
    LossAccepted,
    Moved,
    Outage,
    Paused,
    Record,
    Resumed,
)


def thinking_ms(records: list[Record], no_time: int = 0) -> list[int | None]:
    """One time for each move, counted from the move before it, the deal or the fork.

    It stops as a game's clock does. It is None where the log has no time for either end:
    where a record has 0, or `no_time`, the date that a scoresheet gives to all its moves.
    """
    times: list[int | None] = []
    started = previous = used = 0
    paused, timed = False, False
    for record in records:
        now, body = 0 if record.time == no_time else record.time, record.body
        if type(body) is Moved:
            running = 0 if paused or now < started else now - started
            times.append(used + running if timed and now else None)
            started, used, timed = now, 0, now > 0
        elif isinstance(body, Dealt | Forked):
            started, used, timed = now, 0, now > 0
            paused = paused and isinstance(body, Dealt)
        elif isinstance(body, Paused | Resumed | Outage | LossAccepted):
            stopped = previous if isinstance(body, LossAccepted) else getattr(body, "since", now)
            used += 0 if paused else max(0, min(stopped, now) - started)
            started, timed = now, timed and now > 0
            paused ^= isinstance(body, Paused | Resumed)
        previous = now
    return times
