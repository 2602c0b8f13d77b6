"""What all systems share: the sizes of the tables, and who starts."""

from collections.abc import Sequence

from littletown.aggregate.tournament.model import Competition, Competitor, Group
from littletown.aggregate.tournament.table import RoundTable


def table_sizes(count: int, full: int) -> list[int]:
    """As few tables as will do, and as even as can be. Only tables of 2 can leave one over."""
    if full == 2:
        return [2] * (count // 2)
    tables = -(-count // full)
    size, larger = divmod(count, tables)
    return [size + 1] * larger + [size] * (tables - larger)


def spread(players: Sequence[Competitor], sizes: Sequence[int]) -> list[Group]:
    """Deal seeds out to and fro, so that the tables are about equally strong."""
    groups: list[Group] = [[] for _ in sizes]
    waiting = iter(players)
    # The top seeds get the smaller tables.
    room = list(zip(groups, sorted(sizes), strict=True))
    for _ in range(max(sizes)):
        for group, size in room:
            if len(group) < size:
                group.append(next(waiting))
        room.reverse()
    return sorted(groups, key=len, reverse=True)


def in_turn_order(group: Group, table: int) -> Group:
    """Whoever is most owed a start goes first, and then those who have sat latest."""
    # Among equals, alternate by table, or the better seed would start at every one.
    sign = 1 if table % 2 else -1
    first = min(group, key=lambda p: (p.starts, p.earliness, sign * p.seed))
    rest = (player for player in group if player is not first)
    return [first, *sorted(rest, key=lambda p: (p.earliness, -sign * p.seed))]


def note_seats(tournament: Competition, table: RoundTable) -> None:
    """Counts a newly paired table towards its players' meetings and starts."""
    seated = [tournament.players[name] for name in table.players]
    for seat, player in enumerate(seated):
        for other in seated:
            if other is not player:
                player.met[other.seed] += 1
        if not tournament.terms.mirrored:
            player.starts += 12 * (seat == 0) - 12 // len(seated)
            player.earliness += len(seated) - 1 - 2 * seat
