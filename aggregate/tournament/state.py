"""A tournament as the fold of its log, and the table of the regulations that it can pin."""

from littletown.aggregate.tournament.model import Competition, Competitor, Regulations, Round
from littletown.aggregate.tournament.table import RoundTable, never_moved, renamed
from littletown.aggregate.tournament.v1 import V1
from littletown.aggregate.tournament.v2 import V2
from littletown.events import tournament as stored
from littletown.events.canonical import digest
from littletown.events.formats import check_version, format_after
from littletown.events.records import Setup
from littletown.events.tournament import Entrant, Opened, TournamentRecord, formats_for

REGULATIONS: dict[int, Regulations] = {1: V1, 2: V2}
"""Stored tournaments pin these as `pairing`, so none may change or go. New ones use the highest."""


class Tournament(Competition):
    """`evolve` changes it in place: a copy for each record would make a long log quadratic."""

    def __init__(self, record: TournamentRecord, canonical: bytes) -> None:
        opened = record.body
        assert isinstance(opened, Opened)
        self.format = format_after(formats_for(opened), record, 0)
        check_version("pairing", opened.pairing, max(REGULATIONS))
        super().__init__(opened.name, opened.terms, REGULATIONS[opened.pairing])
        self.id = record.tournament
        self.pairing = opened.pairing
        self.clock = opened.terms.clock
        self.opened = record.time
        self.decisions: list[TournamentRecord] = []
        self.overrulings: list[TournamentRecord] = []
        self.returns: set[int] = set()
        """The numbers of the records that took back a withdrawal."""
        self.taken_back: Round | None = None
        """The pairing that was taken back, until the next one is made."""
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

    def current(self, table: RoundTable) -> RoundTable | None:
        """A table from an earlier reading of the log, unless its pairing was taken back since."""
        tables = self.rounds[table.round - 1].tables if table.round <= len(self.rounds) else []
        found = tables[table.number - 1] if table.number <= len(tables) else None
        return found if found and (found.seats, found.games) == (table.seats, table.games) else None

    def check_in(self, table: RoundTable) -> int | None:
        """How long a table's game waits for its players. Bots that play each other don't wait."""
        return (
            None if all(self.players[name].bot for name in table.players) else self.terms.check_in
        )

    def player_ids(self, table: RoundTable) -> dict[str, str]:
        """By the names of the seats in the table's games."""
        ids = ((table.seat_of(name), self.players[name].player) for name in table.players)
        return {seat: id for seat, id in ids if id}

    def evolve(self, record: TournamentRecord, canonical: bytes) -> None:
        self.format = format_after(formats_for(record.body), record, self.format)
        match body := record.body:
            case stored.Entered():
                if body.entrant.name in self.players:
                    self.returns.add(record.seq)
                self._enter(body.entrant)
            case stored.Left():
                self._withdraw(self.players[body.name], record)
            case stored.Renamed():
                self._rename(self.players[body.name], body.to)
            case stored.Paired():
                self._seat(body, record.seq)
            case stored.Unpaired():
                self._unseat()
            case stored.RoundPaused():
                self.round().paused = True
                self.round().pauses += 1
            case stored.RoundResumed():
                self.round().paused = False
            case stored.Missed():
                if table := self.players[body.name].tables.get(body.round):
                    table.records += (record,)
                    self.regulations.forfeit(self, table, body.name)
            case stored.Penalised():
                self.players[body.name].penalty += body.points
                self.players[body.name].penalties.append(body)
            case stored.ClockSet():
                self.clock = body.clock
            case stored.Stopped():
                self.stopped = True
            case stored.Opened():
                pass
            case _:
                self._evolve_table(self.table(body.round, body.table), record)
        if isinstance(body, stored.Decision) or (isinstance(body, stored.Paired) and body.by_hand):
            self.decisions.append(record)
        self.length += 1
        self.head = digest(canonical)

    def _evolve_table(self, table: RoundTable, record: TournamentRecord) -> None:
        table.records += (record,)
        match body := record.body:
            case stored.Played():
                table.source, table.played = "played", body.games
                for name in table.present:
                    if never_moved(table.conduct(name)):
                        self.regulations.forfeit(self, table, name)
                if table.source == "played":
                    table.results = self.regulations.match_results(self, table)
            case stored.Reported():
                table.source, table.results = "cardboard", body.results
            case stored.Corrected():
                table.source, table.results = "corrected", body.results
                placed = {result.name for result in body.results}
                table.absent = tuple(name for name in table.players if name not in placed)
            case stored.Stalled():
                table.stalled = body.cause
            case stored.Overruled():
                table.overruled = body.games
                self.overrulings.append(record)

    def _enter(self, entrant: Entrant) -> None:
        new = Competitor(len(self.players), entrant.name, entrant.bot, entrant.player)
        player = self.players.setdefault(entrant.name, new)
        player.withdrawn = player.annulled = self.ended_by_withdrawal = False

    def _withdraw(self, player: Competitor, record: TournamentRecord) -> None:
        final = self.ranks_are_final
        if final and self.regulations.keeps_final_ranks and self.terms.system == "knockout":
            return
        table = player.tables.get(len(self.rounds))
        was_open, absent = (not table.settled, table.absent) if table else (False, ())
        self.regulations.withdraw(self, player.name)
        if table and (was_open or table.absent != absent):
            table.records += (record,)
        player.withdrawn = True
        self.ended_by_withdrawal = not final and self.finished

    def _rename(self, player: Competitor, new: str) -> None:
        old, player.name = player.name, new
        self.players = {each.name: each for each in self.players.values()}
        for table in player.tables.values():
            table.rename(old, new)
        for round in self.rounds:
            round.byes = renamed(round.byes, old, new)

    def _seat(self, paired: stored.Paired, seq: int) -> None:
        self.starters = self.starters or len(self.players)
        tables = [
            RoundTable(paired.round, number, each.players, each.games, self.clock, each.players)
            for number, each in enumerate(paired.tables, 1)
        ]
        self.rounds.append(Round(paired.round, tables, paired.byes, seq, paired.by_hand))
        self.taken_back = None
        self._count(self.rounds[-1])

    def _unseat(self) -> None:
        self.taken_back = self.rounds.pop()
        self.ended_by_withdrawal = False
        self.starters = self.starters if self.rounds else 0
        for player in self.players.values():
            player.byes = player.starts = player.earliness = 0
            player.met.clear()
            player.tables.clear()
        for round in self.rounds:
            self._count(round)

    def _count(self, round: Round) -> None:
        for name in round.byes:
            self.players[name].byes += 1
        for table in round.tables:
            self.regulations.note_seats(self, table)
            for name in table.players:
                self.players[name].tables[round.number] = table
