"""A tournament's entrants and rounds, and what a version of its regulations decides about them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from littletown.aggregate.tournament.table import RoundTable
from littletown.events.errors import NotFound, did_you_mean, quoted
from littletown.events.records import Result
from littletown.events.text import name_key
from littletown.events.tournament import Penalised, Terms


@dataclass(slots=True, eq=False)
class Competitor:
    """`seed` counts from 0 in the order of entry. `met` counts tables shared, by seed."""

    seed: int
    name: str
    bot: str | None
    player: str | None = None
    withdrawn: bool = False
    annulled: bool = False
    """Whether their results count for nobody, as after a withdrawal from a round robin."""
    byes: int = 0
    penalties: list[Penalised] = field(default_factory=list)
    penalty: int = 0
    tables: dict[int, RoundTable] = field(default_factory=dict)
    """By round."""
    met: Counter[int] = field(default_factory=Counter)
    starts: int = 0
    """How much more often than their share they have started, in twelfths of a start."""
    earliness: int = 0
    """How far ahead of the middle seat they have sat, summed over their tables."""


Group = list[Competitor]
"""The players of one table."""


@dataclass(slots=True)
class Round:
    number: int
    tables: list[RoundTable]
    byes: tuple[str, ...]
    seq: int
    """The number of the record that paired it."""
    by_hand: bool = False
    paused: bool = False
    pauses: int = 0
    """How often it has been paused."""

    @property
    def open_tables(self) -> list[RoundTable]:
        return [table for table in self.tables if not table.settled]

    def table_of(self, name: str) -> RoundTable | None:
        return next((table for table in self.tables if name in table.players), None)


class Totals(NamedTuple):
    """An entrant's totals. The higher `merit` ranks first, and equal ones share a rank."""

    merit: tuple[int, ...]
    points: int
    games: int
    wins: int
    opposition: float
    score: int


class Regulations(Struct, frozen=True, kw_only=True):
    """A version of pairing and scoring. A later one states its differences: `replace(V1, ...)`.

    Its parts call each other through `Competition.regulations`, so they get the replaced ones.
    """

    remaining: Callable[["Competition"], list[Competitor]]
    """Who is still to play. With fewer than two, the tournament has finished."""
    pair: Callable[["Competition"], list[Group]]
    """The next round's tables, each in turn order."""
    byes: Callable[["Competition", list[Group]], list[Competitor]]
    note_seats: Callable[["Competition", RoundTable], None]
    forfeit: Callable[["Competition", RoundTable, str], None]
    withdraw: Callable[["Competition", str], None]
    match_results: Callable[["Competition", RoundTable], tuple[Result, ...]]
    """A table's places, from the games that were played at it."""
    table_points: Callable[[Sequence[Result], int], dict[str, int]]
    """The points for these results, at a table of this size."""
    awards: Callable[["Competition", RoundTable], dict[str, int]]
    """The points that a table adds to the standings, as things are now."""
    points: Callable[["Competition"], dict[str, int]]
    winner: Callable[["Competition", Sequence[Result]], str | None]
    """Who goes on from a knockout table with these results."""
    tallies: Callable[["Competition"], dict[str, Totals]]
    criteria: tuple[str, ...]
    """The name of each part of a tally's `merit`."""
    records_conduct: bool
    """Whether the log says what each player did in a game, and keeps overruled games."""
    keeps_final_ranks: bool = False
    """Whether a knockout that was played to its end ignores withdrawals."""


class Competition:
    """The part of a `Tournament` that its regulations work on."""

    def __init__(self, name: str, terms: Terms, regulations: Regulations) -> None:
        self.name, self.terms, self.regulations = name, terms, regulations
        self.players: dict[str, Competitor] = {}
        self.rounds: list[Round] = []
        self.starters = 0
        """How many had entered when the first round was paired."""
        self.stopped = False
        self.ended_by_withdrawal = False

    @property
    def active(self) -> list[Competitor]:
        return [player for player in self.players.values() if not player.withdrawn]

    @property
    def open_tables(self) -> list[RoundTable]:
        return self.rounds[-1].open_tables if self.rounds else []

    def tables(self) -> Iterator[RoundTable]:
        for round in self.rounds:
            yield from round.tables

    @property
    def paused(self) -> bool:
        return bool(self.rounds and self.rounds[-1].paused and self.open_tables)

    @property
    def finished(self) -> bool:
        if self.open_tables:
            return False
        over = self.stopped or len(self.rounds) == self.terms.rounds
        return over or len(self.regulations.remaining(self)) < 2

    @property
    def ranks_are_final(self) -> bool:
        """Not if a withdrawal ended it: the next must count too, or their order would matter."""
        return self.finished and not self.ended_by_withdrawal

    def archived_games(self) -> list[str]:
        """The games whose results were recorded, corrected or not, and those overruled."""
        return [result.game for table in self.tables() for result in table.archived]

    def points(self) -> dict[str, int]:
        return self.regulations.points(self)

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
