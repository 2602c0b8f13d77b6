"""The limits for each caller that an operator can adjust."""

from dataclasses import dataclass

SHORTEST_SAFE_TOKEN = 16


@dataclass(frozen=True)
class Limits:
    """`rate` is requests a second, `feeds` open feeds, and `forks` forks a minute."""

    rate: int = 1000
    feeds: int = 2000
    forks: int = 30
