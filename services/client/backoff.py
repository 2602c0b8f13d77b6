"""How long to wait between tries."""

import time
from collections.abc import Callable, Iterator
from random import Random

FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 5.0
"""A game's clock runs again as soon as a referee is back, so a player must not be much later."""

# Not the shared generator: a program that seeds that one must get the same games after an outage.
_jitter = Random()


def pauses(patience: float, clock: Callable[[], float] = time.monotonic) -> Iterator[float]:
    """The seconds to wait after each failure, until `patience` seconds after the first.

    A pause doubles up to a second, and then grows to a tenth of the outage so far. Each is
    shortened at random, so that the clients of a restarted server don't all return at once.
    """
    start, pause = clock(), FIRST_PAUSE_SECONDS
    while (waited := clock() - start) + pause < patience:
        yield pause * _jitter.uniform(0.5, 1)
        pause = min(pause * 2, max(1, waited / 10), LONGEST_PAUSE_SECONDS)
