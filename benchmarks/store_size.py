"""Loading one game from a store of 5,000 games, and from one of 500."""

import asyncio
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Journal, open_journal

AT_ONCE = 50
"""Games are written this many at a time, so that their records lie among each other's."""


def random_game(chance: random.Random) -> Log:
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue", "Green"])
    log = Log.create(chance.randbytes(6).hex(), setup, pack, chance.randbytes(32).hex())
    while log.table.state and log.table.status == "playing":
        log.play(chance.choice(legal_moves(log.table.state)))
    return log


async def fill(settings: Settings, games: int) -> list[str]:
    chance, ids = random.Random(games), []
    async with open_journal(settings) as journal:
        referee = Referee(journal, Key())
        for _ in range(games // AT_ONCE):
            logs = [random_game(chance) for _ in range(AT_ONCE)]
            await asyncio.gather(*map(referee.put, logs))
            ids += [log.id for log in logs]
    return ids


async def load(journal: Journal, game: str) -> float:
    """Seconds that a referee with nothing cached takes."""
    referee, start = Referee(journal, Key()), time.perf_counter()
    assert (await referee.load(game)).table.sealed
    return time.perf_counter() - start


async def compare(folder: Path, sizes: tuple[int, int], loads: int) -> list[Figure]:
    chance = random.Random(0)
    stores = [Settings(folder / str(size)) for size in sizes]
    ids = [await fill(store, size) for store, size in zip(stores, sizes, strict=True)]
    running: list[list[float]] = [[], []]
    started: list[list[float]] = [[], []]
    async with open_journal(stores[0]) as small, open_journal(stores[1]) as large:
        for _ in range(loads):
            for side, journal in enumerate((small, large)):
                running[side].append(await load(journal, chance.choice(ids[side])))
    for _ in range(loads // 10):
        for side, store in enumerate(stores):
            async with open_journal(store) as journal:
                started[side].append(await load(journal, chance.choice(ids[side])))

    def figure(when: str, times: list[list[float]]) -> Figure:
        few, many = (median(side) * 1000 for side in times)
        name = f"Loading a game from {sizes[1]:,} games, over {sizes[0]:,}, {when}"
        return Figure(name, many / few, f"{many:.1f} ms and {few:.1f} ms", at_most=1.5)

    return [figure("on a running server", running), figure("just after it starts", started)]


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        sizes = (50, 100) if quick else (500, 5000)
        return asyncio.run(compare(Path(folder), sizes, 10 if quick else 200))


if __name__ == "__main__":
    report(measure)
