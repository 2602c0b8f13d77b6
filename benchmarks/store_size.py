"""Loading one game from a store of 5,000, and from one of 500, where all were played at once."""

import asyncio
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from benchmarks.stores import nats_server, random_game, store_in_turn
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.store.broker import Journal, open_journal
from littletown.services.store.broker.versions import version_text

DIFFERENT_GAMES = 50


async def fill(folder: Path, games: int) -> list[str]:
    chance = random.Random(0)
    played = [random_game(chance).records for _ in range(DIFFERENT_GAMES)]
    with nats_server(folder) as settings:
        async with open_journal(settings) as journal:
            return await store_in_turn(journal, played * (games // DIFFERENT_GAMES))


async def load(journal: Journal, game: str) -> float:
    """Seconds that a referee with nothing cached takes."""
    referee, start = Referee(journal, Key()), time.perf_counter()
    assert (await referee.load(game)).table.sealed
    return time.perf_counter() - start


async def compare(folder: Path, sizes: tuple[int, int], loads: int) -> list[Figure]:
    chance = random.Random(0)
    stores = [folder / str(size) for size in sizes]
    ids = [await fill(store, size) for store, size in zip(stores, sizes, strict=True)]
    running: list[list[float]] = [[], []]
    started: list[list[float]] = [[], []]
    with nats_server(stores[0]) as first, nats_server(stores[1]) as second:
        async with open_journal(first) as small, open_journal(second) as large:
            version = version_text(small.link.version)
            for _ in range(loads):
                for side, journal in enumerate((small, large)):
                    running[side].append(await load(journal, chance.choice(ids[side])))
    for _ in range(max(loads // 40, 1)):
        for side, store in enumerate(stores):
            with nats_server(store) as settings:
                async with open_journal(settings) as journal:
                    started[side].append(await load(journal, chance.choice(ids[side])))

    def figure(when: str, times: list[list[float]]) -> Figure:
        few, many = (median(side) * 1000 for side in times)
        name = f"Loading a game from {sizes[1]:,} interleaved games, over {sizes[0]:,}, {when}"
        return Figure(name, many / few, f"{many:.1f} and {few:.1f} ms on {version}", at_most=1.5)

    return [figure("on a running server", running), figure("just after it starts", started)]


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        sizes = (50, 250) if quick else (500, 5000)
        return asyncio.run(compare(Path(folder), sizes, 10 if quick else 200))


if __name__ == "__main__":
    report(measure)
