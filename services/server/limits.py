"""The limits for each caller that an operator can adjust."""

from dataclasses import dataclass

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
