"""One table of one round: what is known of it, and the places and points that follow."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from littletown.events.records import Clock, Result
from littletown.events.tournament import GameResult

WIN = 12
"""The least number that splits evenly for every place, shared or not, at every size of table."""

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
    def points(self) -> dict[str, int]:
        return points_for(self.results, len(self.players))

    @property
    def game_results(self) -> list[tuple[Result, ...]]:
        """The results of the games that were really played here, as they now stand."""
        if self.source == "played":
            return [_among(game.results, self.present) for game in self.played]
        return [self.results] if len(self.results) > 1 else []

    def turn_order(self, game: str) -> tuple[str, ...]:
        first = self.games.index(game)
        return self.players[first:] + self.players[:first]

    def forfeit(self, name: str) -> None:
        self.absent += (name,)
        if len(self.present) < 2:
            self.source = "forfeit"
            self.results = tuple(Result(winner, 0, 1) for winner in self.present)

    def count(self, games: tuple[GameResult, ...]) -> None:
        """Several games are one match: most points over all of them, then the highest score."""
        self.source, self.played = "played", games
        points: Counter[str] = Counter()
        scores: Counter[str] = Counter()
        for results in self.game_results:
            points.update(points_for(results, len(self.players)))
            scores.update({result.name: result.score for result in results})
        # In a single game the referee's places stand, as a resigned player may have more score.
        merit = {name: (points[name], scores[name] * (len(games) > 1)) for name in self.present}
        places = places_by(merit)
        self.results = tuple(Result(name, scores[name], places[name]) for name in self.present)


def points_for(results: Sequence[Result], size: int) -> dict[str, int]:
    """An equal part of a win for each opponent who was beaten, and half of it for a tie."""
    half = WIN // (2 * (size - 1))
    points = {}
    for result in results:
        sharing = sum(other.place == result.place for other in results) - 1
        points[result.name] = half * (2 * (size - result.place) - sharing)
    return points


def places_by(merit: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """Higher is better. Equals share a place, and the next place is skipped."""
    return {name: 1 + sum(other > own for other in merit.values()) for name, own in merit.items()}


def _among(results: Sequence[Result], names: Sequence[str]) -> tuple[Result, ...]:
    kept = [result for result in results if result.name in names]
    places = places_by({result.name: (-result.place,) for result in kept})
    return tuple(Result(result.name, result.score, places[result.name]) for result in kept)
