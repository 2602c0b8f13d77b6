"""The standings: points, tie-breaks and ranks. An audit recomputes all of it."""

from collections.abc import Mapping

from msgspec import Struct

from littletown.aggregate.tournament.model import Totals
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


def standings(tournament: Tournament, known: Mapping[str, Totals] | None = None) -> list[Standing]:
    """A caller that has the tallies passes them as `known`."""
    tallies = known or tournament.regulations.tallies(tournament)
    rows: list[Standing] = []
    for place, name in enumerate(sorted(tallies, key=lambda n: tallies[n].merit, reverse=True), 1):
        player, tally = tournament.players[name], tallies[name]
        shared = rows and tallies[rows[-1].name].merit == tally.merit
        rows.append(
            Standing(
                rank=rows[-1].rank if shared else place,
                name=name,
                points=tally.points,
                games=tally.games,
                wins=tally.wins,
                byes=player.byes,
                opposition=tally.opposition,
                score=tally.score,
                penalty=player.penalty,
                withdrawn=player.withdrawn,
            )
        )
    return rows
