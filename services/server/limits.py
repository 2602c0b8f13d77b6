"""The limits that an operator can adjust."""

from dataclasses import dataclass

from littletown.services.runtime.settings import CACHE_MB

SHORTEST_SAFE_TOKEN = 16


@dataclass(frozen=True)
class Limits:
    """`rate` is requests a second, `feeds` open feeds, and `forks` forks a minute.

    `players` and `games` are how many of each the visitors at one address may make in an hour.
    """

    rate: int = 1000
    feeds: int = 2000
    forks: int = 30
    players: int = 60
    games: int = 120
    visitor_mb: int = 10_000
    """The storage for all visitors' games and forks together, on all referees."""
    cache_mb: int = CACHE_MB
    """The memory for games in each process."""
    connections: int = 20_000
    """Open HTTP connections, of all callers and workers together."""
