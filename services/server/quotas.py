"""How much one caller may ask of one referee."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from littletown.events.errors import Forbidden
from littletown.services.client.wire import TooFast
from littletown.services.server.limits import Limits

BURST_SECONDS = 10
FREE_GUESSES = 1000
_GUESSES_A_SECOND = 1
_CALLERS_KEPT = 4096


class _Buckets:
    """A token bucket for each caller. One that is forgotten starts full again."""

    def __init__(self, rate: float, size: float, now: Callable[[], float]) -> None:
        self._rate, self._size, self._now = rate, size, now
        self._levels: LRUCache[str, tuple[float, float]] = LRUCache(_CALLERS_KEPT)

    def take(self, caller: str, cost: int = 1) -> float:
        """Takes a token and returns 0, or returns the seconds until the bucket has one."""
        now = self._now()
        level, then = self._levels.get(caller, (self._size, now))
        level = min(self._size, level + (now - then) * self._rate)
        self._levels[caller] = (level - cost if level >= 1 else level, now)
        return 0 if level >= 1 else (1 - level) / self._rate


class Quotas:
    def __init__(self, limits: Limits, now: Callable[[], float] = time.monotonic) -> None:
        self.limits = limits
        self._requests = _Buckets(limits.rate, limits.rate * BURST_SECONDS, now)
        self._forks = _Buckets(limits.forks / 60, limits.forks, now)
        self._players = _Buckets(limits.players / 3600, limits.players, now)
        self._games = _Buckets(limits.games / 3600, limits.games, now)
        self._guesses = _Buckets(_GUESSES_A_SECOND, FREE_GUESSES, now)
        self._feeds: Counter[str] = Counter()

    def charge(self, account: str) -> None:
        if wait := self._requests.take(account):
            raise _too_fast("too-fast", f"{self.limits.rate:,} requests a second", wait)

    def charge_fork(self, address: str) -> None:
        """By address, since every fork hands out new tokens."""
        if not self.limits.forks:
            raise Forbidden("operator-only", "on this server only the operator may fork")
        if wait := self._forks.take(address):
            raise _too_fast("too-many-forks", f"{self.limits.forks:,} forks a minute", wait)

    def charge_player(self, address: str) -> None:
        if wait := self._players.take(address):
            raise _too_fast(
                "too-many-players", f"{self.limits.players:,} new players an hour", wait
            )

    def charge_game(self, address: str) -> None:
        if wait := self._games.take(address):
            raise _too_fast("too-many-games", f"{self.limits.games:,} new games an hour", wait)

    def charge_guess(self, address: str, *, right: bool) -> None:
        """A right token costs nothing, but over the limit it is refused too, to reveal nothing."""
        if wait := self._guesses.take(address, cost=not right):
            raise _too_fast("too-many-guesses", f"{_GUESSES_A_SECOND} wrong token a second", wait)

    @contextmanager
    def feed(self, account: str) -> Iterator[None]:
        if self._feeds[account] >= self.limits.feeds:
            raise _too_fast("too-many-feeds", f"{self.limits.feeds:,} open feeds", 5)
        self._feeds[account] += 1
        try:
            yield
        finally:
            self._feeds[account] -= 1
            if not self._feeds[account]:
                del self._feeds[account]

    @property
    def open_feeds(self) -> int:
        return self._feeds.total()


def _too_fast(code: str, limit: str, wait: float) -> TooFast:
    error = TooFast(code, f"each caller may have at most {limit}")
    error.seconds = math.ceil(wait)
    return error
