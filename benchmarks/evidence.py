"""What the marks that show lost records add to a move."""

import asyncio
import random
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, report
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Entry
from littletown.services.store.broker.marks import Marks

# Marks are saved once a second, and a slow referee makes this many moves in that time.
MOVES_PER_SAVE = 100


async def compare(folder: Path, games: int) -> list[Figure]:
    chance, pack, moving = random.Random(0), default_pack("base"), 0.0
    entries: list[Entry] = []
    async with open_referee(Settings(folder)) as referee:
        for _ in range(games):
            log = await referee.create(set_up(pack, ["Red", "Blue"]), pack, seed=1)
            while (state := log.table.state) and log.table.status == "playing":
                move, start = str(chance.choice(legal_moves(state))), time.process_time()
                await referee.move(log.id, move, at=log.table.moves)
                moving += time.process_time() - start
                entries.append(Entry(f"game.{log.id}", len(entries) + 1, log.lines[-1], {}))
    marks, start = Marks(folder / "marks" / "alone.sqlite"), time.process_time()
    for entry in entries:
        marks.wrote(entry)
        if not entry.sequence % MOVES_PER_SAVE:
            marks.save()
    marking = time.process_time() - start
    marks.close()
    each = f"{marking / len(entries) * 1e6:.0f} of {moving / len(entries) * 1e6:.0f} µs"
    name = "A mark's share of the referee's CPU time for a move"
    return [Figure(name, 100 * marking / moving, each, at_most=5, unit="%")]


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(compare(Path(folder), 1 if quick else 20))


if __name__ == "__main__":
    report(measure)
