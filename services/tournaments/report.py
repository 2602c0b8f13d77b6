"""What the audit of an archive found, and what it could not prove."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from littletown.aggregate.tournament.pairing import status
from littletown.aggregate.tournament.state import Tournament
from littletown.events.goods import counted
from littletown.events.records import Receipt
from littletown.events.tournament import TournamentReceipt
from littletown.projections.rulings import rulings
from littletown.services.audit import Note, Report


class ArchiveProblem(Struct, frozen=True):
    """`file` is the part of the archive that is at fault, and `seq` the first bad record in it."""

    code: str
    message: str
    file: str | None = None
    seq: int | None = None

    def __str__(self) -> str:
        return f"{self.file}: {self.message}" if self.file else self.message


class ArchiveReport(Struct, frozen=True, kw_only=True):
    """`rulings` are the director's decisions, in words. `receipts` are those that applied."""

    source: str
    ok: bool
    status: Literal["finished", "unfinished", "failed"]
    tournament: str | None = None
    name: str | None = None
    rounds: int = 0
    games: int = 0
    key: str | None = None
    pinned: bool = False
    receipts: tuple[Receipt, ...] = ()
    problems: tuple[ArchiveProblem, ...] = ()
    proved: tuple[Note, ...] = ()
    not_proved: tuple[Note, ...] = ()
    rulings: tuple[str, ...] = ()
    tournament_receipts: tuple[TournamentReceipt, ...] = ()


def passed(report: ArchiveReport, tournament: Tournament, games: Sequence[Report]) -> ArchiveReport:
    report = replace(
        report,
        ok=True,
        status="finished" if status(tournament) == "finished" else "unfinished",
        rulings=tuple(ruling.text for ruling in rulings(tournament, game_ids=True)),
    )
    return replace(
        report,
        proved=tuple(_proved(report, tournament)),
        not_proved=tuple(_not_proved(report, games)),
    )


def _proved(report: ArchiveReport, tournament: Tournament) -> Iterator[Note]:
    if report.games:
        games = counted(report.games, "game")
        yield Note("games", f"the audit of {games}, each made for the table that counts it")
    by_rule = counted(sum(not round.by_hand for round in tournament.rounds), "round")
    yield Note("pairings", f"the pairing of {by_rule}, by the rules")
    yield Note("standings", "the standings, from the results and the director's rulings")
    whose = "the key that you pinned" if report.pinned else f"the key {report.key}"
    yield Note("signed", f"nothing was changed or cut off since it was signed by {whose}")
    if report.receipts:
        yield Note("receipts", f"the games agree with {counted(len(report.receipts), 'receipt')}")
    if report.tournament_receipts:
        receipts = counted(len(report.tournament_receipts), "receipt")
        yield Note("tournament-receipts", f"the pairings and results agree with {receipts}")


def _not_proved(report: ArchiveReport, games: Sequence[Report]) -> Iterator[Note]:
    if report.status == "unfinished":
        yield Note("unfinished", "the final standings: the tournament had not ended")
    if not report.pinned:
        yield Note("key-not-pinned", "who signed it: pin the operator's key with --key")
        if others := sum(game.key != report.key for game in games):
            signed = f"another key signed {counted(others, 'game')}"
            yield Note("other-key", f"that one referee made all of it: {signed}")
    if report.rulings:
        rulings = counted(len(report.rulings), "ruling")
        yield Note("rulings", f"the facts behind {rulings} of the director")
    if bare := sum(not game.nonces for game in games):
        where = "" if bare == report.games else f" in {counted(bare, 'game')}"
        cause = f"no player added a nonce{where}"
        yield Note("no-nonces", f"that the operator did not choose the deals: {cause}")
    if unsigned := sum(any(seat.signed_acts < seat.acts for seat in g.seats) for g in games):
        where = f"in {counted(unsigned, 'game')}, some are only the referee's word"
        yield Note("unsigned-moves", f"that the players made the moves: {where}")
    if lost := sum(sum(astuple(game.on_trust)) for game in games):
        what = f"time-outs, bots' faults, resignations, forfeits and outages ({lost} in all)"
        yield Note("on-trust", f"what only the referee saw: {what}")
