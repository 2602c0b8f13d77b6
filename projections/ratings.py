"""Ratings with their uncertainty. They depend on a library and on floats, so none is audited."""

from typing import NamedTuple

from littletown.aggregate.tournament.state import Tournament


class Rating(NamedTuple):
    """The mean and the standard deviation of what is believed about a player's skill."""

    rating: float
    uncertainty: float


def ratings(tournament: Tournament) -> dict[str, Rating]:
    """Everyone starts at 25 ± 8.33. Byes and forfeits say nothing of skill, and don't count."""
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    skills = {name: model.rating() for name in tournament.players}
    for table in tournament.tables():
        for results in table.game_results:
            teams = [[skills[result.name]] for result in results]
            rated = model.rate(teams, ranks=[result.place for result in results])
            for result, (skill,) in zip(results, rated, strict=True):
                skills[result.name] = skill
    return {name: Rating(round(s.mu, 2), round(s.sigma, 2)) for name, s in skills.items()}
