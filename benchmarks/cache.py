"""A move with 10,000 games under way and taken in turn, and what the cache of them holds.

Moves go straight to the referee, so HTTP and the check of a token are no part of it.
"""

import asyncio
import gc
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, report
from benchmarks.stores import nats_server, random_game, store_in_turn
from littletown.events.records import Moved
from littletown.services.referee import Referee, open_referee
from littletown.services.runtime.settings import CACHE_MB

DIFFERENT_GAMES = 50
AT_ONCE = 25
"""Games are stored this many at a time, so that their records lie among each other's."""
MOVES_LEFT = 20

Games = dict[str, Iterator[tuple[int, str]]]
"""For each game, the number and text of each move that is still to come."""


def peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


async def under_way(referee: Referee, count: int) -> Games:
    """Games of three players, each stopped at a random move."""
    chance, games = random.Random(count), Games()
    played = [random_game(chance) for _ in range(DIFFERENT_GAMES)]
    moves = [
        list(enumerate(r.body.move for r in log.records if isinstance(r.body, Moved)))
        for log in played
    ]
    for _ in range(count // AT_ONCE):
        kinds = [chance.randrange(DIFFERENT_GAMES) for _ in range(AT_ONCE)]
        stops = [(kind, chance.randrange(len(moves[kind]) - MOVES_LEFT)) for kind in kinds]
        begun = [played[kind].records[: played[kind].length_at(at)] for kind, at in stops]
        for id, (kind, at) in zip(await store_in_turn(referee.journal, begun), stops, strict=True):
            games[id] = iter(moves[kind][at : at + MOVES_LEFT])
    return games


async def load_all(referee: Referee, games: Games) -> None:
    ids = list(games)
    for start in range(0, len(ids), AT_ONCE):
        await asyncio.gather(*map(referee.load, ids[start : start + AT_ONCE]))


async def in_turn(referee: Referee, games: Games, rounds: int) -> float:
    """The mean microseconds of a move, from the call to its receipt."""
    start = time.perf_counter()
    for _ in range(rounds):
        for id, moves in games.items():
            at, move = next(moves)
            await referee.move(id, move, at=at)
    return (time.perf_counter() - start) / rounds / len(games) * 1e6


async def compare(referee: Referee, few: int, many: int) -> list[Figure]:
    cache, games = referee.store.cache, await under_way(referee, many)
    some = dict(list(games.items())[-few:])
    await load_all(referee, some)
    first_few = await in_turn(referee, some, 1)
    with_few = await in_turn(referee, some, 8)
    cache.resize(cache.size_bytes * 9 // 10)
    await in_turn(referee, some, 1)
    too_small, kept = await in_turn(referee, some, 2), len(cache)
    cache.resize(0)
    with_none = await in_turn(referee, dict(list(some.items())[: few // 5]), 1)
    cache.resize(CACHE_MB * 1000**2)
    await load_all(referee, some)

    real, estimate = peak_bytes(), cache.size_bytes
    await load_all(referee, games)
    first_many = await in_turn(referee, games, 1)
    with_many = await in_turn(referee, games, 2)
    real, estimate = peak_bytes() - real, cache.size_bytes - estimate
    held = f"{len(cache):,} games, estimated at {cache.size_bytes / 1e6:.0f} MB"
    start = time.process_time()
    gc.collect()
    collecting = (time.process_time() - start) * 1000

    return [
        Figure(
            f"A move with {many:,} games under way, taken in turn, over {few:,}",
            with_many / with_few,
            f"{with_many:.0f} and {with_few:.0f} µs; {first_many:.0f} and {first_few:.0f} µs for "
            "each game's first move after it is loaded",
            at_most=1.5,
        ),
        Figure(
            f"A move with {few:,} games and a cache that is 10% too small, over one that fits",
            too_small / with_few,
            f"{too_small:.0f} µs with {kept:,} games kept; {with_none:,.0f} µs with none",
        ),
        Figure("The referee's peak memory", peak_bytes() / 1e9, held, at_most=2, unit=" GB"),
        Figure(
            "The cache's estimate of its growth, over that of resident memory",
            estimate / real,
            f"{estimate / 1e6:.0f} and {real / 1e6:.0f} MB",
        ),
        Figure("A full garbage collection with all games cached", collecting, unit=" ms"),
    ]


def measure(quick: bool) -> list[Figure]:
    async def run(folder: Path) -> list[Figure]:
        with nats_server(folder) as settings:
            async with open_referee(settings) as referee:
                return await compare(referee, *((30, 300) if quick else (1000, 10_000)))

    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(run(Path(folder)))


if __name__ == "__main__":
    report(measure)
