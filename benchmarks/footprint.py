"""The room that a game takes on disk and in a backup, when `greedy` bots play it."""

import asyncio
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.figures import Figure, report
from benchmarks.stores import nats_server
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.records import Variant
from littletown.services.bots import built_in
from littletown.services.operations.backup import back_up
from littletown.services.referee import Referee, Seats, open_referee
from littletown.services.store.broker import Journal
from littletown.services.store.broker.entry import STREAM
from littletown.services.store.broker.stream import describe
from littletown.services.store.broker.versions import version_text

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


async def packed_share(folder: Path, journal: Journal) -> float:
    """The bytes on disk of the stream's full blocks, over those of their messages.

    The newest block is left out: it is never compressed, and it is at most 8 MB of any store.
    """
    info = await describe(journal.link)
    files = folder.glob(f"jetstream/*/streams/{STREAM}/msgs/*.blk")
    *full, newest = sorted(files, key=lambda path: int(path.stem))
    if not full:
        return 1
    # NATS compresses a block in the background, once the next has begun.
    async with asyncio.timeout(60):
        while info.config.get("compression") == "s2" and not all(map(_is_packed, full)):
            await asyncio.sleep(0.1)
    return sum(path.stat().st_size for path in full) / (info.state.bytes - newest.stat().st_size)


def _is_packed(block: Path) -> bool:
    with block.open("rb") as file:
        return file.read(3) == b"cmp"


async def weigh(folder: Path, variant: Variant, players: int, games: int) -> list[Figure]:
    with nats_server(folder) as settings:
        async with open_referee(replace(settings, nats_compression=True)) as referee:
            journal = referee.journal
            await referee.store.packs.put(default_pack(variant))
            empty = (await journal.condition()).size
            tables = (play(referee, variant, players, n) for n in range(games))
            moves = sum(await asyncio.gather(*tables)) / games
            plain = ((await journal.condition()).size - empty) / games / 1000
            share, version = await packed_share(folder, journal), version_text(journal.link.version)
            await back_up(journal, folder / "backup")
    backup = (folder / "backup").stat().st_size / games / 1000
    return [
        Figure(
            f"Disk for one replica of a game: {variant}, {players} players",
            plain,
            f"{moves:.0f} moves; {backup:.0f} kB in a backup; {games} games on {version}",
            unit=" kB",
        ),
        Figure("With compression on, over that", share, f"{plain * share:.0f} kB", at_most=0.5),
    ]


def measure(quick: bool) -> list[Figure]:
    # Enough games to fill a block of 8 MB.
    tables: list[tuple[Variant, int, int]] = [("base", 2, 130), ("standard", 4, 85)]
    with tempfile.TemporaryDirectory() as folder:
        return [
            figure
            for variant, players, games in tables
            for figure in asyncio.run(
                weigh(Path(folder, variant), variant, players, 1 if quick else games)
            )
        ]


if __name__ == "__main__":
    report(measure)
