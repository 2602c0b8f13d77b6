"""Round robin: rounds go on until everyone has shared a table with everyone."""

from collections.abc import Iterator

from littletown.aggregate.tournament.model import Competition, Competitor, Group
from littletown.aggregate.tournament.v1.grouping import fill, improved, without_rematches
from littletown.aggregate.tournament.v1.seating import in_turn_order, table_sizes


def remaining(tournament: Competition) -> list[Competitor]:
    """Those who still have someone to meet."""
    return [player for player, count in _strangers(tournament).items() if count]


def pair(tournament: Competition) -> list[Group]:
    strangers = _strangers(tournament)
    # Those with the most still to meet decide how long it takes, so they choose first.
    ranked = sorted(strangers, key=lambda player: -strangers[player])
    if tournament.terms.table == 2:
        return _pairs(tournament, ranked)
    # All play every round, so that all have the same points to win.
    sizes = table_sizes(len(ranked), tournament.terms.table)
    groups = without_rematches(ranked, sizes) or improved(fill(ranked, sizes), by_times_met=False)
    return [in_turn_order(table, number) for number, table in enumerate(groups, 1)]


def _strangers(tournament: Competition) -> dict[Competitor, int]:
    active = tournament.active
    gone = {player.seed for player in tournament.players.values() if player.withdrawn}
    return {p: len(active) - 1 - len(p.met) + len(p.met.keys() & gone) for p in active}


def _pairs(tournament: Competition, ranked: list[Competitor]) -> list[Group]:
    """The fixed schedule while nobody has entered late, and then any two idle strangers."""
    players = list(tournament.players.values())
    pairs = []
    if tournament.starters in (0, len(players)):
        for first, second in _circle(len(players), len(tournament.rounds)):
            one, other = players[first], players[second]
            if not (one.withdrawn or other.withdrawn or second in one.met):
                pairs.append([one, other])
    seated = {player for pair in pairs for player in pair}
    idle = [player for player in ranked if player not in seated]
    while idle:
        one = idle.pop(0)
        if stranger := next((player for player in idle if player.seed not in one.met), None):
            idle.remove(stranger)
            pairs.append(in_turn_order([one, stranger], len(pairs) + 1))
    return pairs


def _circle(count: int, round: int) -> Iterator[tuple[int, int]]:
    """The circle method, with the starts alternating. Rounds count from 0."""
    ring = count - 1 + count % 2
    if ring < count:
        yield (round % ring, ring) if round % 2 else (ring, round % ring)
    for step in range(1, ring // 2 + 1):
        ahead, behind = (round + step) % ring, (round - step) % ring
        yield (ahead, behind) if step % 2 else (behind, ahead)
