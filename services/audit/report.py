"""What an audit found. `verify --json` prints these as they are."""

from typing import Literal

from msgspec import Struct

from littletown.events.errors import DamagedLog, LittleTownError
from littletown.events.records import Receipt, Result


class Note(Struct, frozen=True):
    """`code` is for programs and never changes."""

    code: str
    text: str


class Failure(Struct, frozen=True):
    """`seq` is the first bad record and `line` its line in the file, where a record is at fault."""

    code: str
    message: str
    seq: int | None = None
    line: int | None = None
    expected: str | None = None
    found: str | None = None

    def __str__(self) -> str:
        if self.expected is None:
            return self.message
        return f"{self.message}: expected {self.expected}, found {self.found}"


class Fork(Struct, frozen=True):
    """`shares` is the game of the record before the fork: the parent, or an ancestor of it."""

    game: str
    parent: str
    at: int
    shares: str


class OnTrust(Struct, frozen=True):
    """How many records tell of something that only the referee saw. No signed one counts."""

    timeouts: int = 0
    faults: int = 0
    resignations: int = 0
    aborts: int = 0
    forfeits: int = 0
    no_shows: int = 0
    outages: int = 0


class SeatReport(Struct, frozen=True):
    """`acts` are the joins, moves and resignations in its name, and `player` is its player's id.

    `added_keys` are those of its `keys` that came on the token alone.
    """

    name: str
    player: str | None
    acts: int
    signed_acts: int
    keys: tuple[str, ...]
    added_keys: tuple[str, ...]
    pinned: bool


class Intervention(Struct, frozen=True):
    """A record by which the operator or the referee stepped in. `name` is the seat that it hit."""

    seq: int
    kind: str
    name: str | None
    text: str


class Report(Struct, frozen=True, kw_only=True):
    """A log that failed has only its `failure`, and its `game` and `receipts` where known.

    Only a sealed log is `finished` or `aborted`. `head` is the hash of the last record, `nonces`
    names the players who added one, `key` signed the seal, and `receipts` are those of the given
    ones that bear on this game. `signed` names the seats that acted and signed all their acts.
    """

    source: str = ""
    ok: bool
    status: Literal["finished", "aborted", "unfinished", "failed"]
    game: str | None = None
    failure: Failure | None = None
    records: int = 0
    moves: int = 0
    head: str | None = None
    results: tuple[Result, ...] = ()
    deal: Literal["committed", "seeded", "stated"] | None = None
    commitment: str | None = None
    nonces: tuple[str, ...] = ()
    key: str | None = None
    pinned: bool = False
    forks: tuple[Fork, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    on_trust: OnTrust = OnTrust()
    proved: tuple[Note, ...] = ()
    not_proved: tuple[Note, ...] = ()
    signed: tuple[str, ...] = ()
    seats: tuple[SeatReport, ...] = ()
    interventions: tuple[Intervention, ...] = ()


class Mismatch(DamagedLog):
    """A record that is not what it had to be."""

    def __init__(self, seq: int, code: str, cause: str, expected: str, found: str) -> None:
        super().__init__(code, f"record {seq}: {cause}")
        self.seq, self.expected, self.found = seq, expected, found


def failure_of(error: LittleTownError, line: int | None = None) -> Failure:
    if isinstance(error, Mismatch):
        return Failure(error.code, error.message, error.seq, line, error.expected, error.found)
    seq = error.seq if isinstance(error, DamagedLog) else None
    return Failure(error.code, error.message, seq, line)


def refused(error: LittleTownError, source: str = "") -> Report:
    """The report on something that could not even be read."""
    return Report(source=source, ok=False, status="failed", failure=failure_of(error))
