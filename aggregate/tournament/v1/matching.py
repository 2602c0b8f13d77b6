"""Swiss tables of two, as a matching in a graph."""

from collections.abc import Mapping
from itertools import combinations, takewhile

from littletown.aggregate.tournament.model import Competitor, Group

_LEAST_MATCHED = 32


def match(ranked: list[Competitor], points: Mapping[str, int]) -> list[Group]:
    """Pairs that avoid rematches wherever that is possible. Of an odd number, one is left out.

    An exact matching is cubic, so the top of a large field is paired from the leader down. By
    Dirac's theorem, any 2k + 2 players who have each met at most k others can be paired afresh.
    With that many kept for the exact matching, the shortcut never costs a rematch.
    """
    kept = max(_LEAST_MATCHED, 2 * max(len(player.met) for player in ranked) + 2)
    waiting = list(ranked)
    if len(waiting) % 2 and len(waiting) > kept:
        waiting.remove(min(reversed(waiting), key=lambda player: player.byes))
    pairs = []
    while len(waiting) > kept:
        leader = waiting.pop(0)
        opponent = _opponent(leader, waiting, points)
        waiting.remove(opponent)
        pairs.append([leader, opponent])
    return pairs + _best_matching(waiting, points)


def _opponent(
    leader: Competitor, waiting: list[Competitor], points: Mapping[str, int]
) -> Competitor:
    fresh = [player for player in waiting if player.seed not in leader.met]
    equals = takewhile(lambda player: points[player.name] == points[fresh[0].name], fresh)
    return min(equals, key=lambda player: _start_clash(leader, player))


def _start_clash(one: Competitor, other: Competitor) -> int:
    """Above 0 when both are owed a start, or both have had too many."""
    return max(0, one.starts * other.starts)


def _best_matching(players: list[Competitor], points: Mapping[str, int]) -> list[Group]:
    """Minimises, in this order: repeated byes, rematches, gaps in points, clashes over starts.

    The last term of the cost spells out the matching itself. No two matchings cost the same, so
    every version of the library must find the same one.
    """
    import networkx  # type: ignore[import-untyped]

    count = len(players)
    lowest = min(points[player.name] for player in players)
    costs: dict[tuple[int, int], tuple[int, ...]] = {}
    for (i, one), (j, other) in combinations(enumerate(players), 2):
        gap = points[one.name] - points[other.name]
        spelling = j * (count + 1) ** (count - i)
        costs[i, j] = (0, one.met[other.seed], gap * gap, _start_clash(one, other), spelling)
    if count % 2:
        for i, player in enumerate(players):
            # Nobody should get a free win while someone with fewer points could take it.
            gap = points[player.name] - lowest
            costs[i, count] = (
                player.byes,
                0,
                count * gap * gap,
                0,
                count * (count + 1) ** (count - i),
            )

    totals = _in_order_of_importance(costs, count)
    ceiling = max(totals.values()) + 1
    graph = networkx.Graph()
    # With whole numbers as weights the library's arithmetic is exact, however large they are.
    graph.add_weighted_edges_from((i, j, ceiling - total) for (i, j), total in totals.items())
    edges = sorted(map(sorted, networkx.max_weight_matching(graph, maxcardinality=True)))
    return [[players[i], players[j]] for i, j in edges if j < count]


def _in_order_of_importance(
    costs: Mapping[tuple[int, int], tuple[int, ...]], count: int
) -> dict[tuple[int, int], int]:
    """One number for each edge, in which no sum of later terms outweighs an earlier one."""
    bases = [count * max(column) + 1 for column in zip(*costs.values(), strict=True)]
    totals = {}
    for edge, terms in costs.items():
        total = 0
        for term, base in zip(terms, bases, strict=True):
            total = total * base + term
        totals[edge] = total
    return totals
