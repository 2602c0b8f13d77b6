"""The standings: points, tie-breaks and ranks. An audit recomputes all of it."""

from collections import Counter, defaultdict

from msgspec import Struct

from littletown.aggregate.tournament import knockout
from littletown.aggregate.tournament.state import Tournament


class Standing(Struct, frozen=True, forbid_unknown_fields=True):
    """`opposition` is the mean of the opponents' points. `score` is the sum over all games."""

    rank: int
    name: str
    points: int
    games: int
    wins: int
    byes: int
    opposition: float
    score: int
    penalty: int
    withdrawn: bool


def standings(tournament: Tournament) -> list[Standing]:
    """By points, then opposition, wins and score. A knockout goes first by the round reached."""
    points = tournament.points()
    opposition = _opposition(tournament, points)
    reached = _reached(tournament)
    games: Counter[str] = Counter()
    wins: Counter[str] = Counter()
    score: Counter[str] = Counter()
    for table in tournament.tables():
        for results in table.game_results:
            for result in results:
                games[result.name] += 1
                wins[result.name] += result.place == 1
                score[result.name] += result.score

    def merit(name: str) -> tuple[int, ...]:
        return reached[name], points[name], opposition[name], wins[name], score[name]

    rows: list[Standing] = []
    for place, name in enumerate(sorted(tournament.players, key=merit, reverse=True), 1):
        player = tournament.players[name]
        shared = rows and merit(rows[-1].name) == merit(name)
        rows.append(
            Standing(
                rank=rows[-1].rank if shared else place,
                name=name,
                points=points[name],
                games=games[name],
                wins=wins[name],
                byes=player.byes,
                opposition=opposition[name] / 100,
                score=score[name],
                penalty=player.penalty,
                withdrawn=player.withdrawn,
            )
        )
    return rows


def _opposition(tournament: Tournament, points: dict[str, int]) -> Counter[str]:
    """In whole hundredths, so that no rounding can part two equals."""
    faced: dict[str, list[int]] = defaultdict(list)
    for table in tournament.tables():
        for result in table.results:
            faced[result.name] += [points[name] for name in table.players if name != result.name]
    return Counter({name: 100 * sum(each) // len(each) for name, each in faced.items()})


def _reached(tournament: Tournament) -> Counter[str]:
    reached: Counter[str] = Counter()
    if tournament.terms.system == "knockout":
        for round in tournament.rounds:
            reached.update(knockout.through(tournament, round))
    return reached
