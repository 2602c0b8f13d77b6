"""What a withdrawal and a no-show are worth, and the tie-breaks."""

from collections import Counter, defaultdict

from littletown.aggregate.tournament.model import Competition, Totals
from littletown.aggregate.tournament.table import RoundTable, among, places_by
from littletown.aggregate.tournament.v1 import V1
from littletown.aggregate.tournament.v1.scoring import WIN, rounds_won
from littletown.events.records import Result
from littletown.events.tournament import Left

_AVERAGE = WIN // 2


def withdraw(tournament: Competition, name: str) -> None:
    """In a round robin it annuls their results, or the schedule would favour some.

    They also give up this round's walkover, or the later of two to withdraw would beat the other.
    """
    if tournament.ranks_are_final:
        return
    player = tournament.players[name]
    player.annulled = tournament.terms.system == "round-robin"
    table = player.tables.get(len(tournament.rounds))
    if table and name in table.present and (not table.settled or _is_walkover(table)):
        tournament.regulations.forfeit(tournament, table, name)


def _is_walkover(table: RoundTable) -> bool:
    withdrawal = any(isinstance(record.body, Left) for record in table.records)
    return withdrawal and table.source == "forfeit" and not table.played


def match_results(tournament: Competition, table: RoundTable) -> tuple[Result, ...]:
    """As in version 1, but a player gets nothing from a game in which they never moved."""
    points: Counter[str] = Counter()
    scores: Counter[str] = Counter()
    for results in map(table.placed_in, table.played):
        points.update(tournament.regulations.table_points(results, len(table.players)))
        scores.update({result.name: result.score for result in results})
    several = len(table.played) > 1
    places = places_by({name: (points[name], scores[name] * several) for name in table.present})
    return tuple(Result(name, scores[name], places[name]) for name in table.present)


def awards(tournament: Competition, table: RoundTable) -> dict[str, int]:
    """A table is scored as if those whose results are annulled had never sat at it."""
    counting = _counting(tournament, table)
    if len(counting) == len(table.players):
        return V1.awards(tournament, table)
    results = among(table.results, counting)
    if len(counting) > 1:
        return tournament.regulations.table_points(results, len(counting))
    # At larger tables everyone plays every round, so a round with no opponent must cost nothing.
    return {result.name: 0 if tournament.terms.table == 2 else _AVERAGE for result in results}


def tallies(tournament: Competition) -> dict[str, Totals]:
    points = tournament.points()
    opposition = _opposition(tournament, points)
    knockout = _knockout_merit(tournament)
    games: Counter[str] = Counter()
    wins: Counter[str] = Counter()
    score: Counter[str] = Counter()
    for table in tournament.tables():
        counting = _counting(tournament, table)
        for results in table.game_results:
            kept = results if len(counting) == len(table.players) else among(results, counting)
            for result in kept if len(kept) > 1 else ():
                games[result.name] += 1
                wins[result.name] += result.place == 1
                score[result.name] += result.score
    return {
        name: Totals(
            (*knockout[name], points[name], opposition[name], wins[name], score[name]),
            points[name],
            games[name],
            wins[name],
            opposition[name] / 100,
            score[name],
        )
        for name in tournament.players
    }


def _counting(tournament: Competition, table: RoundTable) -> list[str]:
    return [name for name in table.players if not tournament.players[name].annulled]


def _opposition(tournament: Competition, points: dict[str, int]) -> Counter[str]:
    """The mean of each entrant's opponents' points, in whole hundredths so that ties are exact.

    In a Swiss, each round that an opponent was not entered for counts as an average result, so
    that nobody's tie-break suffers because an opponent went home.
    """
    strength = dict(points)
    if tournament.terms.system == "swiss":
        for name, player in tournament.players.items():
            strength[name] += _AVERAGE * (len(tournament.rounds) - len(player.tables) - player.byes)
    faced: dict[str, list[int]] = defaultdict(list)
    for table in tournament.tables():
        counting = _counting(tournament, table)
        for result in table.results:
            if result.name in counting:
                faced[result.name] += [strength[name] for name in counting if name != result.name]
    return Counter({name: 100 * sum(each) // len(each) for name, each in faced.items() if each})


def _knockout_merit(tournament: Competition) -> dict[str, tuple[int, int, int]]:
    """Whoever got furthest without withdrawing leads. A withdrawal is last within its round."""
    if tournament.terms.system != "knockout":
        return dict.fromkeys(tournament.players, (0, 0, 0))
    won = rounds_won(tournament)
    most = max((won[player.name] for player in tournament.active), default=0)
    return {
        name: (not player.withdrawn and won[name] == most, won[name], not player.withdrawn)
        for name, player in tournament.players.items()
    }
