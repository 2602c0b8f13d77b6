"""The list of games: a page of a large store beside a small one's, and rebuilding it.

`--against=PYTHON` also times `rebuild` and `list` beside the littletown of that interpreter.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from benchmarks.figures import Figure, report
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Entry, Journal, open_journal
from littletown.services.store.directory import Directory
from littletown.services.store.packs import PackStore

_TURNS = 201
FILTERS: list[dict[str, Any]] = [
    {},
    {"status": "playing"},
    {"status": "finished"},
    {"player": "Red"},
    {"player": "Red", "status": "playing"},
    {"player": "Red", "status": "finished"},
    {"player": "Rare", "status": "playing"},
    {"player": "Red", "status": "waiting"},
]


def _game(number: int) -> Log:
    """Every other game is finished. Red plays in all, and Rare in the oldest few."""
    chance, pack = Random(number), default_pack("base")
    setup = set_up(pack, ["Red", "Rare" if number < 10 else f"P{number % 100}"], "base")
    log = Log.create(f"{number:012x}", setup, pack, chance.randbytes(32).hex())
    while (state := log.table.state) and log.table.status == "playing":
        if number % 2 and state.moves == 20:
            break
        log.play(chance.choice(legal_moves(state)))
    return log


async def _fill(journal: Journal, games: int) -> None:
    await PackStore(journal).put(default_pack("base"))
    end = await journal.end()
    for log in map(_game, range(games)):
        entries = [Entry(f"game.{log.id}", 0, line, {}) for line in log.lines]
        await journal.extend(entries, after=end)
        end += len(entries)


async def _page_figure(small: Directory, large: Directory, sizes: str) -> Figure:
    async def seconds(directory: Directory, filters: dict[str, Any]) -> float:
        began = time.perf_counter()
        await directory.page(**filters)
        return time.perf_counter() - began

    costs = []
    for filters in FILTERS:
        turns = [
            (await seconds(large, filters), await seconds(small, filters)) for _ in range(_TURNS)
        ]
        many, few = map(median, zip(*turns, strict=True))
        costs.append((many / few, f"{many * 1000:.2f} and {few * 1000:.2f} ms for {filters}"))
    return Figure(f"A page of the list with {sizes}, at the worst filter", *max(costs), at_most=2)


def _command_seconds(python: str, folder: Path, *words: str) -> float:
    command = [python, "-m", "littletown.cli", *words, f"--data-dir={folder}"]
    env = {**os.environ, "LITTLETOWN_NATS_URL": ""}
    began = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, cwd=folder, env=env, check=True)
    return time.perf_counter() - began


def _command_figures(other: str, folder: Path, games: int) -> list[Figure]:
    sides = []
    for python in (other, sys.executable):
        rebuild = _command_seconds(python, folder, "rebuild")
        lists = [_command_seconds(python, folder, "list", "--limit=20") for _ in range(3)]
        sides.append((rebuild, median(lists), _command_seconds(python, folder, "list")))
    targets = {"rebuild": 3, "list --limit 20": 1, "list": 1}
    return [
        Figure(
            f"Speed of `{command}` with {games:,} games ÷ the other checkout's",
            theirs / ours,
            f"{ours:.2f} and {theirs:.2f} s",
            at_least=target,
        )
        for (command, target), theirs, ours in zip(targets.items(), *sides, strict=True)
    ]


async def _measure(folder: Path, games: int, other: str | None) -> list[Figure]:
    async with AsyncExitStack() as stack:
        directories = []
        for name, count in (("small", games // 10), ("large", games)):
            journal = await stack.enter_async_context(open_journal(Settings(folder / name)))
            await _fill(journal, count)
            directories.append(Directory(journal))
        small, large = directories
        figures = [await _page_figure(small, large, f"{games:,} games ÷ with {games // 10:,}")]
        if other:
            figures += await asyncio.to_thread(_command_figures, other, folder / "large", games)
        return figures


def measure(quick: bool) -> list[Figure]:
    flags = dict(word.partition("=")[::2] for word in sys.argv[1:])
    games = int(flags.get("--games", 20 if quick else 5000))
    with tempfile.TemporaryDirectory() as name:
        return asyncio.run(_measure(Path(name), games, flags.get("--against")))


if __name__ == "__main__":
    report(measure)
