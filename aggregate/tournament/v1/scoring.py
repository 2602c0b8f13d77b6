"""Points for tables, byes and forfeits, and the tie-breaks."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from littletown.aggregate.tournament.model import Competition, Totals
from littletown.aggregate.tournament.table import RoundTable, places_by
from littletown.aggregate.tournament.v1 import knockout
from littletown.events.records import Result

WIN = 12
"""The least number that splits evenly for every place, shared or not, at every size of table."""


def points_for(results: Sequence[Result], size: int) -> dict[str, int]:
    """An equal part of a win for each opponent who was beaten, and half of it for a tie."""
    half = WIN // (2 * (size - 1))
    points = {}
    for result in results:
        sharing = sum(other.place == result.place for other in results) - 1
        points[result.name] = half * (2 * (size - result.place) - sharing)
    return points


def match_results(tournament: Competition, table: RoundTable) -> tuple[Result, ...]:
    """Several games are one match: most points over all of them, then the highest score."""
    points: Counter[str] = Counter()
    scores: Counter[str] = Counter()
    for results in table.game_results:
        points.update(tournament.regulations.table_points(results, len(table.players)))
        scores.update({result.name: result.score for result in results})
    # In a single game the referee's places stand, as a resigned player may have more score.
    several = len(table.played) > 1
    places = places_by({name: (points[name], scores[name] * several) for name in table.present})
    return tuple(Result(name, scores[name], places[name]) for name in table.present)


def forfeit(tournament: Competition, table: RoundTable, name: str) -> None:
    table.absent += (name,)
    if len(table.present) < 2:
        table.source = "forfeit"
        table.results = tuple(Result(winner, 0, 1) for winner in table.present)


def withdraw(tournament: Competition, name: str) -> None:
    for table in tournament.open_tables:
        if name in table.present:
            tournament.regulations.forfeit(tournament, table, name)


def awards(tournament: Competition, table: RoundTable) -> dict[str, int]:
    return tournament.regulations.table_points(table.results, len(table.players))


def total_points(tournament: Competition) -> dict[str, int]:
    # In a round robin everyone plays everyone, so sitting out a round costs nothing.
    bye = 0 if tournament.terms.system == "round-robin" else WIN
    points = {p.name: bye * p.byes - p.penalty for p in tournament.players.values()}
    for table in tournament.tables():
        for name, won in tournament.regulations.awards(tournament, table).items():
            points[name] += won
    return points


def tallies(tournament: Competition) -> dict[str, Totals]:
    """By points, then opposition, wins and score. A knockout goes first by the round reached."""
    points = tournament.points()
    opposition = _opposition(tournament, points)
    reached = rounds_won(tournament)
    games: Counter[str] = Counter()
    wins: Counter[str] = Counter()
    score: Counter[str] = Counter()
    for table in tournament.tables():
        for results in table.game_results:
            for result in results:
                games[result.name] += 1
                wins[result.name] += result.place == 1
                score[result.name] += result.score

    return {
        name: Totals(
            (reached[name], points[name], opposition[name], wins[name], score[name]),
            points[name],
            games[name],
            wins[name],
            opposition[name] / 100,
            score[name],
        )
        for name in tournament.players
    }


def _opposition(tournament: Competition, points: dict[str, int]) -> Counter[str]:
    """The mean of each entrant's opponents' points, in whole hundredths so that ties are exact."""
    faced: dict[str, list[int]] = defaultdict(list)
    for table in tournament.tables():
        for result in table.results:
            faced[result.name] += [points[name] for name in table.players if name != result.name]
    return Counter({name: 100 * sum(each) // len(each) for name, each in faced.items()})


def rounds_won(tournament: Competition) -> Counter[str]:
    reached: Counter[str] = Counter()
    if tournament.terms.system == "knockout":
        for round in tournament.rounds:
            reached.update(knockout.through(tournament, round))
    return reached
