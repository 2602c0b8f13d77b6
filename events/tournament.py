"""What is stored of a tournament. Its log is chained like a game's, and never edited."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from littletown.events import limits
from littletown.events.canonical import UNREADABLE, canonical_bytes, encode, why_unreadable
from littletown.events.facts import Id, Points
from littletown.events.formats import Format
from littletown.events.records import (
    Clock,
    GameId,
    Hex32,
    Hex64,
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
Times = Annotated[int, Meta(ge=0, le=limits.RECORDS)]
Seq = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Departure = Literal["resigned", "forfeited"]
Mishap = Literal["aborted", "damaged"]


class Entrant(Stored, frozen=True):
    """`player` is the id of the server's player who takes this entrant's seats."""

    name: Name
    bot: str | None = None
    player: GameId | None = None


class Terms(Stored, frozen=True):
    """What the director chooses. Without `rounds`, play goes on until the system is done.

    `table` is the size of a full table. A `mirrored` table plays its deal once from each seat.
    `pack`, `board` and `market` are as in a game. On `cardboard` no games are made, and the
    director enters every result. With `check_in`, a game waits that long for its players. `rules`
    is the version of the rules that every game is played by.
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
    check_in: Milliseconds | None = None
    rules: Number = 1


class Seating(Stored, frozen=True):
    """`players` are in turn order. Game `k` of a mirrored table starts with player `k`."""

    players: tuple[Name, ...]
    games: tuple[GameId, ...] = ()


class Conduct(Stored, frozen=True):
    """What one player did in a game. `moves` leaves out those that the referee made for them."""

    name: Name
    moves: Times = 0
    timeouts: Times = 0
    faults: Times = 0
    left: Departure | None = None


class GameResult(Stored, frozen=True):
    """`hash` is that of the game's last record, and so stands for its whole log.

    `conduct` is recorded from version 2 of the regulations. An aborted game has no `results`.
    """

    game: GameId
    hash: Hex32
    results: tuple[Result, ...]
    conduct: tuple[Conduct, ...] = ()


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
    """A round that was paired `by_hand` is the director's decision, and has a `reason`."""

    round: Number
    tables: tuple[Seating, ...]
    byes: tuple[Name, ...] = ()
    by_hand: bool = False
    reason: Reason = ""


class Unpaired(_Body, frozen=True, tag="unpaired"):
    """The latest pairing is taken back, with its byes and forfeits."""

    round: Number
    reason: Reason


class Renamed(_Body, frozen=True, tag="renamed"):
    """Later records use the new name. A table's games keep the names that it was paired with."""

    name: Name
    to: Name


class RoundPaused(_Body, frozen=True, tag="paused"):
    round: Number
    reason: Reason = ""


class RoundResumed(_Body, frozen=True, tag="resumed"):
    round: Number


class Stalled(_Body, frozen=True, tag="stalled"):
    """A game of this table can't give a result, so the table needs a ruling."""

    round: Number
    table: Number
    cause: Mishap


class Overruled(_Body, frozen=True, tag="overruled"):
    """The games of a table that a ruling settled after moves were made. The archive keeps them."""

    round: Number
    table: Number
    games: tuple[GameResult, ...]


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


Decision = (
    Entered
    | Left
    | Reported
    | Missed
    | Corrected
    | Penalised
    | ClockSet
    | Stopped
    | Renamed
    | Unpaired
    | RoundPaused
    | RoundResumed
)
"""What rests on the director's word, as does a pairing by hand."""

TournamentBody = Opened | Paired | Played | Stalled | Overruled | Decision


class TournamentRecord(Stored, frozen=True):
    """`seq`, `time`, `command`, `prev` and `format` are as in a game's records."""

    tournament: GameId
    seq: Seq
    time: Milliseconds
    command: Annotated[str, Meta(max_length=64)]
    prev: Hex32
    body: TournamentBody
    format: int | None = None


class TournamentReceipt(Stored, frozen=True):
    """The referee's signed word that record `seq` of `tournament` has this hash."""

    tournament: GameId
    seq: Seq
    hash: Hex32
    key: Hex32
    signature: Hex64


def tournament_receipt_message(tournament: str, seq: int, hash: str) -> bytes:
    return encode(
        {"hash": hash, "kind": "tournament-receipt", "seq": seq, "tournament": tournament}
    )


TOURNAMENT_FORMATS: dict[int, Format] = {
    1: Format(),
    2: Format(
        kinds=(Renamed, Unpaired, RoundPaused, RoundResumed, Stalled, Overruled),
        fields=((Paired, "by_hand"), (Paired, "reason")),
    ),
}
"""An archive has the format of the tournament log in it."""


def formats_for(body: TournamentBody) -> Mapping[int, Format]:
    """`TOURNAMENT_FORMATS`, with the fields that format 2 adds inside a body's parts."""
    match body:
        case Opened(terms=terms):
            needed = terms.check_in is not None or terms.rules != 1
            needed = needed or any(entrant.player for entrant in body.entrants)
        case Entered():
            needed = body.entrant.player is not None
        case Played():
            needed = any(game.conduct for game in body.games)
        case _:
            needed = False
    return TOURNAMENT_FORMATS | {2: Format(kinds=(type(body),))} if needed else TOURNAMENT_FORMATS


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
