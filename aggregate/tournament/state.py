"""A tournament as the fold of its log, and the table of the regulations that it can pin."""

from littletown.aggregate.tournament.model import Competitor, Progress, Regulations, Round
from littletown.aggregate.tournament.table import RoundTable
from littletown.aggregate.tournament.v1 import V1
from littletown.events import tournament as stored
from littletown.events.canonical import digest
from littletown.events.formats import check_version, format_after
from littletown.events.records import Setup
from littletown.events.tournament import TOURNAMENT_FORMATS, Entrant, Opened, TournamentRecord

REGULATIONS: dict[int, Regulations] = {1: V1}
"""Stored tournaments pin these as `pairing`, so none may change or go. New ones use the highest."""


class Tournament(Progress):
    """`evolve` changes it in place: a copy for each record would make a long log quadratic."""

    def __init__(self, record: TournamentRecord, canonical: bytes) -> None:
        opened = record.body
        assert isinstance(opened, Opened)
        self.format = format_after(TOURNAMENT_FORMATS, record, 0)
        check_version("pairing", opened.pairing, max(REGULATIONS))
        super().__init__(opened.name, opened.terms, REGULATIONS[opened.pairing])
        self.id = record.tournament
        self.clock = opened.terms.clock
        self.opened = record.time
        self.decisions: list[TournamentRecord] = []
        self.length = 1
        self.head = digest(canonical)
        for entrant in opened.entrants:
            self._enter(entrant)

    def setup(self, table: RoundTable, game: str) -> Setup:
        """How one of a table's games must be set up."""
        terms, order = self.terms, table.turn_order(game)
        return Setup(
            order, terms.variant, terms.board, terms.market, fixed_order=True, clock=table.clock
        )

    def evolve(self, record: TournamentRecord, canonical: bytes) -> None:
        self.format = format_after(TOURNAMENT_FORMATS, record, self.format)
        match body := record.body:
            case stored.Entered():
                self._enter(body.entrant)
            case stored.Left():
                self.players[body.name].withdrawn = True
                self.regulations.withdraw(self, body.name)
            case stored.Paired():
                self._seat(body)
            case stored.Played():
                table = self.table(body.round, body.table)
                table.source, table.played = "played", body.games
                table.results = self.regulations.match_results(self, table)
            case stored.Reported():
                table = self.table(body.round, body.table)
                table.source, table.results = "cardboard", body.results
            case stored.Corrected():
                table = self.table(body.round, body.table)
                table.source, table.results = "corrected", body.results
                placed = {result.name for result in body.results}
                table.absent = tuple(name for name in table.players if name not in placed)
            case stored.Missed():
                if seated := self.round(body.round).table_of(body.name):
                    self.regulations.forfeit(self, seated, body.name)
            case stored.Penalised():
                self.players[body.name].penalty += body.points
            case stored.ClockSet():
                self.clock = body.clock
            case stored.Stopped():
                self.stopped = True
        if isinstance(body, stored.Decision):
            self.decisions.append(record)
        self.length += 1
        self.head = digest(canonical)

    def _enter(self, entrant: Entrant) -> None:
        new = Competitor(len(self.players), entrant.name, entrant.bot)
        self.players.setdefault(entrant.name, new).withdrawn = False

    def _seat(self, paired: stored.Paired) -> None:
        self.starters = self.starters or len(self.players)
        tables = [
            RoundTable(paired.round, number, seating.players, seating.games, self.clock)
            for number, seating in enumerate(paired.tables, 1)
        ]
        self.rounds.append(Round(paired.round, tables, paired.byes))
        for name in paired.byes:
            self.players[name].byes += 1
        for table in tables:
            self.regulations.note_seats(self, table)
