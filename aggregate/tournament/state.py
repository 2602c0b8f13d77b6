"""A tournament as the fold of its log."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from littletown.aggregate.tournament.table import WIN, RoundTable
from littletown.events import tournament as stored
from littletown.events.canonical import digest
from littletown.events.errors import NotFound, did_you_mean, quoted
from littletown.events.records import Setup
from littletown.events.text import name_key
from littletown.events.tournament import Entrant, Opened, TournamentRecord


@dataclass(slots=True, eq=False)
class Competitor:
    """`seed` counts from 0 in the order of entry. `met` counts tables shared, by seed."""

    seed: int
    name: str
    bot: str | None
    withdrawn: bool = False
    byes: int = 0
    penalty: int = 0
    met: Counter[int] = field(default_factory=Counter)
    starts: int = 0
    """How much more often than their share they have started, in twelfths of a start."""
    earliness: int = 0
    """How far ahead of the middle seat they have sat, summed over their tables."""


@dataclass(slots=True)
class Round:
    number: int
    tables: list[RoundTable]
    byes: tuple[str, ...]

    @property
    def open_tables(self) -> list[RoundTable]:
        return [table for table in self.tables if not table.settled]

    def table_of(self, name: str) -> RoundTable | None:
        return next((table for table in self.tables if name in table.players), None)


class Tournament:
    """`evolve` changes it in place: a copy for each record would make a long log quadratic."""

    def __init__(self, record: TournamentRecord, canonical: bytes) -> None:
        assert isinstance(record.body, Opened)
        self.id = record.tournament
        self.name = record.body.name
        self.terms = record.body.terms
        self.clock = self.terms.clock
        self.opened = record.time
        self.players: dict[str, Competitor] = {}
        self.rounds: list[Round] = []
        self.decisions: list[TournamentRecord] = []
        self.starters = 0
        """How many had entered when the first round was paired."""
        self.stopped = False
        self.length = 1
        self.head = digest(canonical)
        for entrant in record.body.entrants:
            self._enter(entrant)

    @property
    def active(self) -> list[Competitor]:
        return [player for player in self.players.values() if not player.withdrawn]

    @property
    def open_tables(self) -> list[RoundTable]:
        return self.rounds[-1].open_tables if self.rounds else []

    def tables(self) -> Iterator[RoundTable]:
        for round in self.rounds:
            yield from round.tables

    def counted_games(self) -> list[str]:
        """The games whose results were recorded, including any that was corrected afterwards."""
        return [result.game for table in self.tables() for result in table.played]

    def points(self) -> dict[str, int]:
        # In a round robin everyone plays everyone, so sitting out a round costs nothing.
        bye = 0 if self.terms.system == "round-robin" else WIN
        points = {p.name: bye * p.byes - p.penalty for p in self.players.values()}
        for table in self.tables():
            for name, won in table.points.items():
                points[name] += won
        return points

    def find(self, name: str) -> Competitor | None:
        """The entrant whose name this is, however it was typed."""
        if name in self.players:
            return self.players[name]
        key = name_key(name)
        return next((p for p in self.players.values() if name_key(p.name) == key), None)

    def player(self, name: str) -> Competitor:
        if player := self.find(name):
            return player
        hint = did_you_mean(name, self.players)
        raise NotFound("no-such-entrant", f"{quoted(name)} is not in {self.name}{hint}")

    def round(self, number: int | None = None) -> Round:
        """The latest, unless a number is given."""
        if not self.rounds:
            raise NotFound("no-such-round", f"no round of {self.name} has been paired yet")
        if number is not None and not 1 <= number <= len(self.rounds):
            raise NotFound(
                "no-such-round", f"there is no round {number}: the latest is {len(self.rounds)}"
            )
        return self.rounds[-1 if number is None else number - 1]

    def table(self, round: int | None, number: int) -> RoundTable:
        found = self.round(round)
        if not 1 <= number <= len(found.tables):
            raise NotFound(
                "no-such-table",
                f"round {found.number} has no table {number}: its last is {len(found.tables)}",
            )
        return found.tables[number - 1]

    def setup(self, table: RoundTable, game: str) -> Setup:
        """How one of a table's games must be set up."""
        terms, order = self.terms, table.turn_order(game)
        return Setup(
            order, terms.variant, terms.board, terms.market, fixed_order=True, clock=table.clock
        )

    def evolve(self, record: TournamentRecord, canonical: bytes) -> None:
        match body := record.body:
            case stored.Entered():
                self._enter(body.entrant)
            case stored.Left():
                self._leave(body.name)
            case stored.Paired():
                self._seat(body)
            case stored.Played():
                self.table(body.round, body.table).count(body.games)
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
                    seated.forfeit(body.name)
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

    def _leave(self, name: str) -> None:
        self.players[name].withdrawn = True
        for table in self.open_tables:
            if name in table.present:
                table.forfeit(name)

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
            seated = [self.players[name] for name in table.players]
            for seat, player in enumerate(seated):
                for other in seated:
                    if other is not player:
                        player.met[other.seed] += 1
                if not self.terms.mirrored:
                    player.starts += 12 * (seat == 0) - 12 // len(seated)
                    player.earliness += len(seated) - 1 - 2 * seat
