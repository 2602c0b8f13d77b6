"""Knockout: the winner of each table goes on."""

from collections.abc import Sequence

from littletown.aggregate.tournament.model import Competition, Competitor, Group, Round
from littletown.aggregate.tournament.v1.seating import in_turn_order, spread, table_sizes
from littletown.events.records import Result


def winner(tournament: Competition, results: Sequence[Result]) -> str | None:
    """Of those who share first place, the best seed."""
    first = (result.name for result in results if result.place == 1)
    return min(first, key=lambda name: tournament.players[name].seed, default=None)


def through(tournament: Competition, round: Round) -> set[str]:
    """Those who have won their way past this round."""
    winners = (tournament.regulations.winner(tournament, table.results) for table in round.tables)
    return {*round.byes, *filter(None, winners)}


def remaining(tournament: Competition) -> list[Competitor]:
    if not tournament.rounds:
        return tournament.active
    names = through(tournament, tournament.rounds[-1])
    return [player for player in tournament.active if player.name in names]


def pair(tournament: Competition) -> list[Group]:
    players = remaining(tournament)
    if tournament.terms.table == 2:
        # The top seeds sit out, so that a power of two is left and nobody has a bye later on.
        bracket = 1 << (len(players) - 1).bit_length()
        players = players[bracket - len(players) :]
    groups = spread(players, table_sizes(len(players), tournament.terms.table))
    return [in_turn_order(table, number) for number, table in enumerate(groups, 1)]
