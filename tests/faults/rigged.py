"""`littletown` with a wall clock that a test can move, and perhaps without one of its safeguards.

python rigged.py CLOCK_FILE SAFEGUARD ARGUMENTS...
"""

import mmap
import struct
import sys
import time
from pathlib import Path

SAFEGUARDS = ("guard", "lease", "heartbeat", "steady-clock")
DAY = 86_400


class WallClock:
    """How many seconds the wall clock is ahead, in the processes that run as `program`."""

    def __init__(self, file, without=None):
        self._file = Path(file)
        self._file.write_bytes(bytes(8))
        self.program = [sys.executable, "-P", __file__, str(file), without or "none"]
        self.ahead = 0

    def set(self, seconds):
        self.ahead = seconds
        with self._file.open("r+b") as file:
            file.write(struct.pack("q", seconds))


def _follow(clock_file):
    with Path(clock_file).open("r+b") as file:
        ahead, real = memoryview(mmap.mmap(file.fileno(), 8)).cast("q"), time.time_ns
    time.time_ns = lambda: real() + ahead[0] * 10**9
    time.time = lambda: time.time_ns() / 10**9


def _remove(safeguard):
    if safeguard == "guard":
        from littletown.services.store.broker import Journal

        Journal._guard = lambda self, after: {}
        Journal._guard_leaks = lambda self: False
    elif safeguard == "lease":
        from littletown.services.store.broker.stream import Cluster

        Cluster.lease_seconds = 60.0
    elif safeguard == "heartbeat":
        from littletown.services.referee.timekeeper import Timekeeper

        Timekeeper.spans = lambda self, game: ()
    elif safeguard == "steady-clock":
        from littletown.services.referee.steady_clock import SteadyClock, wall_clock
        from littletown.services.referee.timekeeper import Timekeeper

        # The heartbeat would take a jump for an outage, and give it back.
        SteadyClock.__call__ = lambda self: wall_clock()
        Timekeeper.spans = lambda self, game: ()


if __name__ == "__main__":
    _follow(sys.argv.pop(1))
    _remove(sys.argv.pop(1))

    from littletown.cli.main import main

    main()
