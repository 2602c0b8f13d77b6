"""Swiss: a fixed number of rounds, in which those with like points meet."""

from littletown.aggregate.tournament.grouping import group
from littletown.aggregate.tournament.matching import match
from littletown.aggregate.tournament.seating import Group, in_turn_order, spread, table_sizes
from littletown.aggregate.tournament.state import Competitor, Tournament


def usual_rounds(entrants: int, table: int) -> int:
    """Enough to leave one entrant unbeaten, and one more where a table has middle places."""
    rounds = 1
    while table**rounds < entrants:
        rounds += 1
    return rounds + (2 < table < entrants)


def remaining(tournament: Tournament) -> list[Competitor]:
    return tournament.active


def pair(tournament: Tournament) -> list[Group]:
    points = tournament.points()
    ranked = sorted(tournament.active, key=lambda player: -points[player.name])
    sizes = table_sizes(len(ranked), tournament.terms.table)
    if not tournament.rounds:
        groups = spread(ranked[: sum(sizes)], sizes)
    elif tournament.terms.table == 2:
        groups = match(ranked, points)
    else:
        groups = group(ranked, sizes)
    return [in_turn_order(table, number) for number, table in enumerate(groups, 1)]
