"""The list of games: a page of a large store beside a small one's, and rebuilding it.

`--games=N` and `--players=N` size the large stores. The small ones have a tenth.
`--against=PYTHON` also times `rebuild` and `list` beside the littletown of that interpreter.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from benchmarks.figures import Figure, report
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.tournament.decide import tournament_id
from littletown.events.canonical import encode
from littletown.events.player import Made, PlayerRecord
from littletown.events.records import FIRST_PREV
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Entry, Journal, open_journal
from littletown.services.store.directory import OPERATOR, Directory, Reader
from littletown.services.store.packs import PackStore

_TURNS = 201
_LATER_MS = 10**9
_GAMES_OF_A_PLAYER = 4
FILTERS: list[dict[str, Any]] = [
    {},
    {"status": "playing"},
    {"status": "finished"},
    {"player": "Red"},
    {"player": "Red", "status": "playing"},
    {"player": "Red", "status": "finished"},
    {"player": "Rare", "status": "playing"},
    {"player": "Red", "status": "waiting"},
    *({"q": text} for text in ("e", "RED", "p1", "p42", "rar", "z", "nobody at all")),
    {"q": "red", "status": "waiting"},
    {"q": "rar", "player": "Red", "forks": False},
    {"tournament": "Cup"},
    {"tournament": "Cup", "status": "playing", "q": "p"},
    {"forks": True},
    {"forks": False},
    {"forks": True, "status": "finished"},
    {"since": 1},
    {"since": _LATER_MS},
    {"since": 1, "q": "rar"},
    {"reader": OPERATOR},
    {"reader": Reader(player="0" * 12), "q": "e"},
]


def _game(number: int, *, private: bool) -> Log:
    """Every other game is finished. Red plays in all, and Rare in the oldest few.

    With `private`, one in seven is. The oldest include the Cup's, the forks and the last to move.
    """
    chance, pack = Random(number), default_pack("base")
    setup = set_up(pack, ["Red", "Rare" if number < 10 else f"P{number % 100}"], "base")
    log = Log.create(
        f"{number:012x}",
        setup,
        pack,
        chance.randbytes(32).hex(),
        time=_LATER_MS if 10 <= number < 20 else 1 + number,
        tournament=tournament_id("Cup") if number < 100 else None,
        private=private and number % 7 == 6,
    )
    while (state := log.table.state) and log.table.status == "playing":
        if number % 2 and state.moves == 20:
            break
        log.play(chance.choice(legal_moves(state)))
    return log.fork(10, f"f{number:011x}", log.table.time) if 20 <= number < 30 else log


async def _fill(journal: Journal, games: int, *, private: bool) -> None:
    await PackStore(journal).put(default_pack("base"))
    end = await journal.end()
    for log in map(partial(_game, private=private), range(games)):
        entries = [Entry(f"game.{log.id}", 0, line, {}) for line in log.lines]
        await journal.extend(entries, after=end)
        end += len(entries)


async def _fill_with_players(journal: Journal, players: int) -> None:
    """Each player has the same number of games, which wait for them."""
    pack, entries = default_pack("base"), []
    await PackStore(journal).put(pack)
    setup, ids = set_up(pack, ["Red", "Blue"], "base"), [f"{n:012x}" for n in range(players)]
    for id in ids:
        record = PlayerRecord(id, 0, 0, "", FIRST_PREV, Made(1, f"P{id}", "0" * 64))
        entries.append(Entry(f"player.{id}", 0, encode(record), {}))
    for number in range(players * _GAMES_OF_A_PLAYER // 2):
        seats = {"Red": ids[number % players], "Blue": ids[(number + 1) % players]}
        log = Log.create(f"{number:012x}", setup, pack, "0" * 64, waits=True, players=seats)
        entries.append(Entry(f"game.{log.id}", 0, log.lines[0], {}))
    for start in range(0, len(entries), 256):
        await journal.extend(entries[start : start + 256], after=await journal.end())


async def _cost(
    small: Directory, large: Directory, ask: Callable[[Directory], Awaitable[object]]
) -> tuple[float, str]:
    async def seconds(directory: Directory) -> float:
        began = time.perf_counter()
        await ask(directory)
        return time.perf_counter() - began

    turns = [(await seconds(large), await seconds(small)) for _ in range(_TURNS)]
    many, few = map(median, zip(*turns, strict=True))
    return many / few, f"{many * 1000:.2f} and {few * 1000:.2f} ms"


async def _players_figure(folder: Path, players: int) -> Figure:
    async with AsyncExitStack() as stack:
        directories = []
        for name, count in (("few", players // 10), ("many", players)):
            journal = await stack.enter_async_context(open_journal(Settings(folder / name)))
            await _fill_with_players(journal, count)
            directories.append(Directory(journal))
        small, large = directories
        assert len((await large.games_of("0" * 12)).games) == _GAMES_OF_A_PLAYER
        cost = await _cost(small, large, lambda directory: directory.games_of("0" * 12))
    title = f"A player's games with {players:,} players ÷ with {players // 10:,}"
    return Figure(title, *cost, at_most=2)


async def _page_figure(small: Directory, large: Directory, sizes: str) -> Figure:
    costs = []
    for filters in FILTERS:
        ratio, times = await _cost(small, large, partial(Directory.page, **filters))
        costs.append((ratio, f"{times} for {filters}"))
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
            # The other checkout may be a release that can't read a private game.
            await _fill(journal, count, private=not other)
            directories.append(Directory(journal))
        small, large = directories
        figures = [await _page_figure(small, large, f"{games:,} games ÷ with {games // 10:,}")]
        if other:
            figures += await asyncio.to_thread(_command_figures, other, folder / "large", games)
        return figures


def measure(quick: bool) -> list[Figure]:
    flags = dict(word.partition("=")[::2] for word in sys.argv[1:])
    games = int(flags.get("--games", 20 if quick else 5000))
    players = int(flags.get("--players", 20 if quick else 10_000))
    with tempfile.TemporaryDirectory() as name:
        figures = asyncio.run(_measure(Path(name), games, flags.get("--against")))
        return [*figures, asyncio.run(_players_figure(Path(name), players))]


if __name__ == "__main__":
    report(measure)
