"""One table of one round: who sits at it, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from littletown.events.records import Clock, Result
from littletown.events.tournament import GameResult

Source = Literal["played", "cardboard", "forfeit", "corrected"]


@dataclass(slots=True)
class RoundTable:
    round: int
    number: int
    players: tuple[str, ...]
    games: tuple[str, ...]
    clock: Clock | None
    absent: tuple[str, ...] = ()
    played: tuple[GameResult, ...] = ()
    source: Source | None = None
    results: tuple[Result, ...] = ()
    """The places of those who were there. Absent players come after them all."""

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
            return [_among(game.results, self.present) for game in self.played]
        return [self.results] if len(self.results) > 1 else []

    def turn_order(self, game: str) -> tuple[str, ...]:
        first = self.games.index(game)
        return self.players[first:] + self.players[:first]


def places_by(merit: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """Higher is better. Equals share a place, and the next place is skipped."""
    return {name: 1 + sum(other > own for other in merit.values()) for name, own in merit.items()}


def _among(results: Sequence[Result], names: Sequence[str]) -> tuple[Result, ...]:
    kept = [result for result in results if result.name in names]
    places = places_by({result.name: (-result.place,) for result in kept})
    return tuple(Result(result.name, result.score, places[result.name]) for result in kept)
