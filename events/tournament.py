"""What is stored of a tournament. Its log is chained like a game's, and never edited."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from littletown.events import limits
from littletown.events.canonical import UNREADABLE, canonical_bytes, why_unreadable
from littletown.events.facts import Id, Points
from littletown.events.formats import Format
from littletown.events.records import (
    Clock,
    GameId,
    Hex32,
    Milliseconds,
    Result,
    Stored,
    Variant,
)

System = Literal["swiss", "round-robin", "knockout"]
SYSTEMS: tuple[System, ...] = ("swiss", "round-robin", "knockout")

Name = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Reason = Annotated[str, Meta(max_length=limits.REASON_LENGTH)]
Number = Annotated[int, Meta(ge=1, le=1_000_000)]


class Entrant(Stored, frozen=True):
    name: Name
    bot: str | None = None


class Terms(Stored, frozen=True):
    """What the director chooses. Without `rounds`, play goes on until the system is done.

    `table` is the size of a full table. A `mirrored` table plays its deal once from each seat.
    `pack`, `board` and `market` are as in a game. On `cardboard` no games are made, and the
    director enters every result.
    """

    system: System
    table: int
    variant: Variant
    pack: Hex32
    board: Id
    market: tuple[Id, ...] = ()
    rounds: int | None = None
    mirrored: bool = False
    cardboard: bool = False
    clock: Clock | None = None


class Seating(Stored, frozen=True):
    """`players` are in turn order. Game `k` of a mirrored table starts with player `k`."""

    players: tuple[Name, ...]
    games: tuple[GameId, ...] = ()


class GameResult(Stored, frozen=True):
    """`hash` is that of the game's last record, and so stands for its whole log."""

    game: GameId
    hash: Hex32
    results: tuple[Result, ...]


class _Body(Stored, frozen=True, tag_field="kind"):
    pass


class Opened(_Body, frozen=True, tag="opened"):
    """The order of `entrants` is their seeding. `pairing` is the version of the regulations."""

    format: int
    pairing: int
    name: Name
    terms: Terms
    entrants: tuple[Entrant, ...]


class Entered(_Body, frozen=True, tag="entered"):
    """A late entry, or the return of someone who had withdrawn."""

    entrant: Entrant


class Left(_Body, frozen=True, tag="left"):
    """A withdrawal. It also forfeits a table that has no result yet."""

    name: Name
    reason: Reason = ""


class Paired(_Body, frozen=True, tag="paired"):
    round: Number
    tables: tuple[Seating, ...]
    byes: tuple[Name, ...] = ()


class Played(_Body, frozen=True, tag="played"):
    """All games of a table have ended."""

    round: Number
    table: Number
    games: tuple[GameResult, ...]


class Reported(_Body, frozen=True, tag="reported"):
    """The result of a table that was played on cardboard."""

    round: Number
    table: Number
    results: tuple[Result, ...]


class Missed(_Body, frozen=True, tag="missed"):
    """A no-show, who forfeits the table and stays in the tournament."""

    round: Number
    name: Name


class Corrected(_Body, frozen=True, tag="corrected"):
    """The director's result for a table. It stands in place of any other."""

    round: Number
    table: Number
    results: tuple[Result, ...]
    reason: Reason


class Penalised(_Body, frozen=True, tag="penalised"):
    """`points` are taken off. A negative number gives some back."""

    name: Name
    points: Points
    reason: Reason


class ClockSet(_Body, frozen=True, tag="clock_set"):
    """The clock of the rounds that are paired from now on."""

    clock: Clock | None = None


class Stopped(_Body, frozen=True, tag="stopped"):
    """No further round is paired."""

    reason: Reason


Decision = Entered | Left | Reported | Missed | Corrected | Penalised | ClockSet | Stopped
"""What rests on the director's word. All else can be recomputed."""

TournamentBody = Opened | Paired | Played | Decision


class TournamentRecord(Stored, frozen=True):
    """`seq`, `time`, `command`, `prev` and `format` are as in a game's records."""

    tournament: GameId
    seq: Annotated[int, Meta(ge=0, le=2**53 - 1)]
    time: Milliseconds
    command: Annotated[str, Meta(max_length=64)]
    prev: Hex32
    body: TournamentBody
    format: int | None = None


TOURNAMENT_FORMATS: dict[int, Format] = {1: Format()}
"""An archive has the format of the tournament log in it."""

_decode = msgspec.json.Decoder(TournamentRecord).decode


def read_tournament_record(line: bytes) -> tuple[TournamentRecord, bytes]:
    """The record and its canonical bytes, from a line that an editor may have reformatted."""
    try:
        record = _decode(line)
    except UNREADABLE as error:
        raise why_unreadable(
            line, error, "a tournament's record", len(TOURNAMENT_FORMATS)
        ) from None
    return record, canonical_bytes(record, line)
