"""A player as anyone may see them: their name, their record and their rating across events."""

from msgspec import Struct


class PlayerRecord(Struct, frozen=True):
    """Of the games that count. A shared first place is a tie, and any lower place a loss."""

    games: int = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    resigned: int = 0
    points: int = 0
    best_score: int | None = None


class Profile(Struct, frozen=True):
    """`created` is in milliseconds since 1970. `ref` is null for all but the operator."""

    player: str
    name: str
    created: int
    rating: float
    uncertainty: float
    record: PlayerRecord
    ref: str | None = None


class PlayerPage(Struct, frozen=True):
    """Newest first. `next` is the `after` of the following page, if there is one."""

    players: list[Profile]
    next: str | None
