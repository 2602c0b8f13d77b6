"""The room that a game takes in the stream and in a backup, when `greedy` bots play it."""

import asyncio
import tempfile
from pathlib import Path

from benchmarks.figures import Figure, report
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.records import Variant
from littletown.services.bots import built_in
from littletown.services.operations.backup import back_up
from littletown.services.referee import Referee, Seats, open_referee
from littletown.services.runtime.settings import Settings

NAMES = ["Red", "Blue", "Green", "Gold"]


async def play(referee: Referee, variant: Variant, players: int, seed: int) -> int:
    """The number of moves. Each goes through the referee, so that it is stored with its receipt."""
    pack = default_pack(variant)
    log = await referee.create(set_up(pack, NAMES[:players], variant), pack, seed=seed)
    await Seats(referee.journal).issue(log.id, NAMES[:players])
    bot = built_in("greedy", pack, seed)
    while (state := log.table.state) and log.table.status == "playing":
        move = bot.choose(view(log.table, state.player.name), legal_moves(state))
        await referee.move(log.id, str(move), at=log.table.moves)
    return log.table.moves


async def weigh(folder: Path, variant: Variant, players: int, games: int) -> Figure:
    async with open_referee(Settings(folder)) as referee:
        await referee.store.packs.put(default_pack(variant))
        empty = (await referee.journal.condition()).size
        moves = sum(
            await asyncio.gather(*(play(referee, variant, players, n) for n in range(games)))
        )
        size = (await referee.journal.condition()).size - empty
        await back_up(referee.journal, folder / "backup")
    packed = (folder / "backup").stat().st_size
    return Figure(
        f"One replica of a game: {variant}, {players} players",
        size / games / 1000,
        f"{moves / games:.0f} moves; {packed / games / 1000:.0f} kB in a backup; {games} games",
        unit=" kB",
    )


def measure(quick: bool) -> list[Figure]:
    tables: list[tuple[Variant, int]] = [("base", 2), ("standard", 4)]
    with tempfile.TemporaryDirectory() as folder:
        return [
            asyncio.run(weigh(Path(folder, variant), variant, players, 1 if quick else 20))
            for variant, players in tables
        ]


if __name__ == "__main__":
    report(measure)
