"""A player as anyone may see them: their name, their record and their rating across events."""

from collections.abc import Callable, Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from littletown.projections.ratings import UNRATED, Rating, ratings_after
from littletown.projections.summary import Standing, Summary


class Tally(Struct, frozen=True):
    """A player's record. A shared first place is a tie, and any lower place a loss."""

    games: int = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    resigned: int = 0
    points: int = 0
    best_score: int | None = None


class Profile(Struct, frozen=True):
    """`created` is in milliseconds since 1970. `ref` is null for all but the operator."""

    player: str
    name: str
    created: int
    rating: float
    uncertainty: float
    record: Tally
    ref: str | None = None


class PlayerPage(Struct, frozen=True):
    """Newest first. `next` is the `after` of the following page, if there is one."""

    players: list[Profile]
    next: str | None


class Career(Struct, frozen=True):
    """What a player's games so far add up to. The rating is not rounded."""

    rating: Rating = UNRATED
    tally: Tally = Tally()


def counted_seats(game: Summary, acted: Container[str]) -> list[Standing]:
    """The seats as they count in records and ratings, or none if the game doesn't.

    Only a seat whose name is in `acted` keeps its player, so that nobody is rated on a game that
    they were put in and never came to.
    """
    if not game.winners or game.aborted or game.forked or game.private:
        return []
    seats = [seat if seat.name in acted else replace(seat, player=None) for seat in game.players]
    players = [seat.player for seat in seats if seat.player]
    return seats if len(set(players)) == len(players) >= 2 else []


def careers_after(
    seats: Sequence[Standing], career_of: Callable[[str], Career]
) -> dict[str, Career]:
    """The careers of a finished game's players, who are rated against each other alone."""
    winners = sum(seat.place == 1 for seat in seats)
    own = {seat.player: seat for seat in seats if seat.player}
    before = [career_of(player) for player in own]
    places = [seat.place or len(seats) for seat in own.values()]
    rated = ratings_after([career.rating for career in before], places)
    return {
        player: Career(rating, _tally_after(career.tally, own[player], winners))
        for player, career, rating in zip(own, before, rated, strict=True)
    }


def _tally_after(tally: Tally, seat: Standing, winners: int) -> Tally:
    first = seat.place == 1
    return Tally(
        games=tally.games + 1,
        wins=tally.wins + (first and winners == 1),
        ties=tally.ties + (first and winners > 1),
        losses=tally.losses + (not first),
        resigned=tally.resigned + seat.resigned,
        points=tally.points + seat.score,
        best_score=seat.score if tally.best_score is None else max(tally.best_score, seat.score),
    )
