"""What is asked and answered about tournaments over HTTP."""

from typing import Literal

from msgspec import Struct

from littletown.events.records import Clock, Variant
from littletown.events.tournament import System, TournamentReceipt
from littletown.projections.tournament_view import (
    EntrantRound,
    RatedStanding,
    TableView,
    TournamentSummary,
)


class _Asked(Struct, frozen=True, forbid_unknown_fields=True):
    """Strict, so that a misspelt option is refused and not ignored."""


class NewEntrant(_Asked, frozen=True):
    """`bot` names a built-in bot: a remote caller can never name code. `ref` finds a player."""

    name: str
    bot: str | None = None
    ref: str | None = None


class NewTournament(_Asked, frozen=True):
    """The order of `entrants` is their seeding. `pack` and `check_in` are as for a game."""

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
    check_in: int | None = None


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


class Renaming(_Asked, frozen=True):
    name: str
    to: str


class TakeBack(_Asked, frozen=True):
    reason: str


class Pause(_Asked, frozen=True):
    reason: str = ""


class Resumption(_Asked, frozen=True):
    pass


PlainRuling = (
    Withdrawal
    | NoShow
    | CardboardResult
    | Correction
    | Penalty
    | NewClock
    | EarlyEnd
    | Pause
    | Resumption
)
"""Those that are one record and nothing more."""

Ruling = PlainRuling | NewEntrant | Renaming | TakeBack


class HandPairing(_Asked, frozen=True):
    """Each table is in turn order. Everyone who is still in needs a table or a bye."""

    tables: list[list[str]]
    reason: str
    byes: tuple[str, ...] = ()


class LostLink(_Asked, frozen=True):
    name: str


class EntrantLink(Struct, frozen=True):
    """One entrant's link for the whole event. `qr` is its QR code, as a `data:` URL of an SVG."""

    name: str
    player: str
    token: str
    link: str
    qr: str


class LinkSheet(Struct, frozen=True):
    """`page` is the public page. Entrants whom a bot plays for have no link."""

    tournament: str
    name: str
    page: str
    links: list[EntrantLink]


class ReadEntrant(Struct, frozen=True):
    """`player` is the id of the player whom the name or ref matches, and null for a new one."""

    name: str
    bot: str | None
    ref: str | None
    player: str | None


class Choice(Struct, frozen=True):
    """`sample` is a few cells, as this choice reads them."""

    value: str
    sample: list[str]


class Doubt(Struct, frozen=True):
    """Send the file again with the query parameter `option` set to one choice's `value`."""

    option: Literal["name_column", "encoding", "sheet"]
    code: str
    question: str
    choices: list[Choice]


class EntrantsFile(Struct, frozen=True):
    """The entrants with notes on what was skipped, joined or guessed, or else only a doubt."""

    entrants: list[ReadEntrant]
    notes: list[str]
    doubt: Doubt | None


class EntrantView(Struct, frozen=True):
    """A tournament as one entrant has it. `table` and `bye` are of the latest round.

    `game` is the one to play now. `rounds` are all in which they had a table or a bye.
    """

    tournament: TournamentSummary
    name: str
    player: str
    standing: RatedStanding
    table: TableView | None
    bye: bool
    game: str | None
    rounds: tuple[EntrantRound, ...]
    receipts: list[TournamentReceipt]


class GameTable(Struct, frozen=True):
    """Where a game was played."""

    tournament: TournamentSummary
    table: TableView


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
