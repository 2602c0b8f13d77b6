"""Ratings with their uncertainty. They depend on a library and on floats, so none is audited."""

from collections.abc import Sequence
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from littletown.aggregate.tournament.state import Tournament


class Rating(NamedTuple):
    """The mean and the standard deviation of what is believed about a player's skill."""

    rating: float
    uncertainty: float

    def rounded(self) -> "Rating":
        return Rating(round(self.rating, 2), round(self.uncertainty, 2))


UNRATED = Rating(25.0, 25 / 3)


def ratings_after(before: Sequence[Rating], places: Sequence[int]) -> list[Rating]:
    """The ratings of one game's players, once they have taken these places.

    A tie gives the mean over each order in which it could have been broken. The model's own way
    with ties rates two joint winners no higher than the third.
    """
    from openskill.models import PlackettLuce

    model, outcomes = PlackettLuce(), []
    for order in permutations(range(len(places))):
        if [places[seat] for seat in order] == sorted(places):
            teams = [[model.rating(*before[seat])] for seat in order]
            rated = dict(zip(order, model.rate(teams), strict=True))
            outcomes.append([rated[seat][0] for seat in range(len(places))])
    return [
        Rating(fmean(skill.mu for skill in skills), fmean(skill.sigma for skill in skills))
        for skills in zip(*outcomes, strict=True)
    ]


def ratings(tournament: Tournament) -> dict[str, Rating]:
    """Everyone starts at 25 ± 8.33. Byes and forfeits say nothing of skill, and don't count."""
    rated = dict.fromkeys(tournament.players, UNRATED)
    for table in tournament.tables():
        for results in table.game_results:
            names, places = [each.name for each in results], [each.place for each in results]
            after = ratings_after([rated[name] for name in names], places)
            rated.update(zip(names, after, strict=True))
    return {name: rating.rounded() for name, rating in rated.items()}
