"""One table of one round: who sits at it, and its result."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from littletown.events.records import Clock, Result
from littletown.events.tournament import Conduct, GameResult, Mishap, TournamentRecord

Source = Literal["played", "cardboard", "forfeit", "corrected"]


@dataclass(slots=True)
class RoundTable:
    """`seats` has the players' names as they were when it was paired, which its games keep.

    `played` and `overruled` use those names too. All else follows a renaming.
    """

    round: int
    number: int
    players: tuple[str, ...]
    games: tuple[str, ...]
    clock: Clock | None
    seats: tuple[str, ...]
    absent: tuple[str, ...] = ()
    played: tuple[GameResult, ...] = ()
    source: Source | None = None
    results: tuple[Result, ...] = ()
    """The places of those who were there. Absent players come after them all."""
    overruled: tuple[GameResult, ...] = ()
    stalled: Mishap | None = None
    records: tuple[TournamentRecord, ...] = ()
    """Every record about this table since its pairing."""

    def __str__(self) -> str:
        return f"table {self.number} of round {self.round}"

    @property
    def settled(self) -> bool:
        return self.source is not None

    @property
    def present(self) -> tuple[str, ...]:
        return tuple(name for name in self.players if name not in self.absent)

    @property
    def mirrors(self) -> tuple[str, ...]:
        return self.games if len(self.games) > 1 else ()

    @property
    def game_results(self) -> list[tuple[Result, ...]]:
        """The results of the games that were really played here, as they now stand."""
        if self.source == "played":
            return [results for game in self.played if len(results := self.placed_in(game)) > 1]
        return [self.results] if len(self.results) > 1 else []

    @property
    def archived(self) -> tuple[GameResult, ...]:
        return self.played or self.overruled

    def placed_in(self, game: GameResult) -> tuple[Result, ...]:
        """A game's places among those who took part in it, under their current names."""
        results = game.results
        if self.seats != self.players:
            names = dict(zip(self.seats, self.players, strict=True))
            results = tuple(Result(names[r.name], r.score, r.place) for r in results)
        away = [self.name_at(each.name) for each in game.conduct if never_moved([each])]
        return among(results, [name for name in self.present if name not in away])

    def conduct(self, name: str) -> list[Conduct]:
        seat = self.seat_of(name)
        return [each for game in self.archived for each in game.conduct if each.name == seat]

    def seat_of(self, name: str) -> str:
        return self.seats[self.players.index(name)]

    def name_at(self, seat: str) -> str:
        return self.players[self.seats.index(seat)]

    def turn_order(self, game: str) -> tuple[str, ...]:
        first = self.games.index(game)
        return self.seats[first:] + self.seats[:first]

    def rename(self, old: str, new: str) -> None:
        self.players, self.absent = renamed(self.players, old, new), renamed(self.absent, old, new)
        self.results = tuple(
            Result(new, r.score, r.place) if r.name == old else r for r in self.results
        )


def never_moved(games: Sequence[Conduct]) -> bool:
    """Whether a player is a no-show. One whose opponents all left before their turn is not."""
    had_the_chance = any(game.timeouts or game.faults or game.left for game in games)
    return had_the_chance and not any(game.moves for game in games)


def renamed(names: Iterable[str], old: str, new: str) -> tuple[str, ...]:
    return tuple(new if name == old else name for name in names)


def places_by(merit: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """Higher is better. Equals share a place, and the next place is skipped."""
    return {name: 1 + sum(other > own for other in merit.values()) for name, own in merit.items()}


def among(results: Sequence[Result], names: Collection[str]) -> tuple[Result, ...]:
    """The results of these players, placed as if nobody else had played."""
    kept = [result for result in results if result.name in names]
    places = places_by({result.name: (-result.place,) for result in kept})
    return tuple(Result(result.name, result.score, places[result.name]) for result in kept)
