"""Tables of three and four. No quick method finds the best, so this is a bounded search."""

from collections.abc import Iterator, Sequence

from littletown.aggregate.tournament.model import Competitor, Group

# Counted in steps and not in seconds, so that every machine gives up at the same point.
_SEARCH_STEPS = 20_000
_SWAP_STEPS = 400_000


def group(ranked: list[Competitor], sizes: Sequence[int]) -> list[Group]:
    """Tables of neighbours in `ranked`, with as few rematches as can be found."""
    return without_rematches(ranked, sizes) or improved(fill(ranked, sizes))


def without_rematches(ranked: list[Competitor], sizes: Sequence[int]) -> list[Group] | None:
    """Depth first: each table takes the highest player left, and the highest strangers to them."""
    bits = {player.seed: 1 << rank for rank, player in enumerate(ranked)}
    known = [sum(bits.get(seed, 0) for seed in player.met) for player in ranked]
    steps = 0

    def tables(chosen: tuple[int, ...], strangers: int, size: int) -> Iterator[tuple[int, ...]]:
        nonlocal steps
        if len(chosen) == size:
            yield chosen
            return
        while strangers and steps < _SEARCH_STEPS:
            steps += 1
            rank = _lowest_bit(strangers)
            strangers ^= 1 << rank
            yield from tables((*chosen, rank), strangers & ~known[rank], size)

    def next_tables(free: int, seated: list[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
        first = _lowest_bit(free)
        for size in sorted(set(sizes), reverse=True):
            if sum(len(table) == size for table in seated) < sizes.count(size):
                yield from tables((first,), free & ~(1 << first) & ~known[first], size)

    free = (1 << len(ranked)) - 1
    seated: list[tuple[int, ...]] = []
    choices = [next_tables(free, [])]
    while choices and steps < _SEARCH_STEPS:
        if table := next(choices[-1], None):
            seated.append(table)
            free -= sum(1 << rank for rank in table)
            if not free:
                return [[ranked[rank] for rank in table] for table in seated]
            choices.append(next_tables(free, seated.copy()))
        else:
            choices.pop()
            free += sum(1 << rank for rank in seated.pop()) if seated else 0
    return None


def fill(ranked: list[Competitor], sizes: Sequence[int]) -> list[Group]:
    """Each seat in turn goes to the highest player who has met that table least."""
    waiting = list(ranked)
    groups = []
    for size in sizes:
        table = [waiting.pop(0)]
        meetings = [0] * len(waiting)
        while len(table) < size:
            met = table[-1].met
            meetings = [n + (p.seed in met) for n, p in zip(meetings, waiting, strict=True)]
            best = meetings.index(min(meetings))
            del meetings[best]
            table.append(waiting.pop(best))
        groups.append(table)
    return groups


def improved(groups: list[Group], *, by_times_met: bool = True) -> list[Group]:
    """Swap players, between the nearest tables first, for as long as that saves a rematch.

    Without `by_times_met`, a fifth meeting is no worse than a second: only new pairs count.
    """

    def cost(player: Competitor, table: Group, leaving: Competitor) -> int:
        met = player.met
        if by_times_met:
            return sum([met.get(other.seed, 0) for other in table if other is not leaving])
        return sum([other.seed in met for other in table if other is not leaving])

    steps = 0

    def swap(home: int, seat: int) -> bool:
        nonlocal steps
        table, player = groups[home], groups[home][seat]
        if steps >= _SWAP_STEPS or not (here := cost(player, table, player)):
            return False
        for away in sorted(range(len(groups)), key=lambda index: abs(index - home))[1:]:
            there = groups[away]
            for place, other in enumerate(there):
                steps += 1
                saved = here + cost(other, there, other) - cost(other, table, player)
                if saved > 0 and saved > cost(player, there, other):
                    table[seat], there[place] = other, player
                    return True
        return False

    seats = [(home, seat) for home, table in enumerate(groups) for seat in range(len(table))]
    while sum(swap(home, seat) for home, seat in seats):
        pass
    return groups


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
