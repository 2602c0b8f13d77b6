"""Swiss: a fixed number of rounds, in which those with like points meet."""

from littletown.aggregate.tournament.model import Competition, Competitor, Group
from littletown.aggregate.tournament.v1.grouping import group
from littletown.aggregate.tournament.v1.matching import match
from littletown.aggregate.tournament.v1.seating import in_turn_order, spread, table_sizes


def remaining(tournament: Competition) -> list[Competitor]:
    return tournament.active


def pair(tournament: Competition) -> list[Group]:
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
