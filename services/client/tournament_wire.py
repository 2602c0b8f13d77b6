"""What is asked and answered about tournaments over HTTP."""

from msgspec import Struct

from littletown.events.records import Clock, Variant
from littletown.events.tournament import System
from littletown.projections.tournament_view import TableView, TournamentSummary


class _Asked(Struct, frozen=True, forbid_unknown_fields=True):
    """Strict, so that a misspelt option is refused and not ignored."""


class NewEntrant(_Asked, frozen=True):
    """`bot` names a built-in bot. A remote caller can never name code."""

    name: str
    bot: str | None = None


class NewTournament(_Asked, frozen=True):
    """The order of `entrants` is their seeding. `pack` is as for a game."""

    name: str
    entrants: list[str | NewEntrant]
    format: System
    rounds: int | None = None
    table: int = 2
    variant: Variant = "base"
    board: str | int | None = None
    market: str | list[str] | None = None
    pack: str | None = None
    clock: Clock | None = None
    mirrored: bool = False
    cardboard: bool = False


class Withdrawal(_Asked, frozen=True):
    name: str
    reason: str = ""


class NoShow(_Asked, frozen=True):
    name: str


class CardboardResult(_Asked, frozen=True):
    """Both are by name. Without `places`, they follow from the scores."""

    scores: dict[str, int]
    places: dict[str, int] | None = None


class Correction(_Asked, frozen=True):
    round: int
    scores: dict[str, int]
    reason: str
    places: dict[str, int] | None = None
    absent: tuple[str, ...] = ()


class Penalty(_Asked, frozen=True):
    """`points` are taken off. A negative number gives some back."""

    name: str
    points: int
    reason: str


class NewClock(_Asked, frozen=True):
    clock: Clock | None


class EarlyEnd(_Asked, frozen=True):
    reason: str


Ruling = (
    NewEntrant | Withdrawal | NoShow | CardboardResult | Correction | Penalty | NewClock | EarlyEnd
)


class NewLinks(_Asked, frozen=True):
    """With null, for everyone at an open table."""

    names: list[str] | None


class Link(Struct, frozen=True):
    table: int
    game: str
    name: str
    token: str
    link: str


class PairedRound(Struct, frozen=True):
    round: int
    tables: tuple[TableView, ...]
    byes: tuple[str, ...]
    links: list[Link]


class TournamentPage(Struct, frozen=True):
    tournaments: list[TournamentSummary]
    next: str | None
