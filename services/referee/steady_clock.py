"""The time of day as the monotonic clock carries it on, whatever the wall clock does."""

import time

from littletown.services.store.chain import wall_clock


class SteadyClock:
    """Call it for the milliseconds since 1970. It starts at the wall clock's time."""

    def __init__(self) -> None:
        self.set(wall_clock())

    def __call__(self) -> int:
        return self._offset_ms + time.monotonic_ns() // 1_000_000

    def set(self, now: int) -> None:
        self._offset_ms = now - time.monotonic_ns() // 1_000_000

    @property
    def lag_ms(self) -> int:
        """How far the wall clock is ahead. It changes when that jumps, or the machine sleeps."""
        return wall_clock() - self()
