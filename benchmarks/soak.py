"""Keeps a crowd on one server. It fails on a failed move, a missed event or memory that grows."""

import argparse
import asyncio
import itertools
import math
import random
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from statistics import median, quantiles

from benchmarks.crowd_load import Page, Served, Visitor, move, served, sit
from benchmarks.figures import HEADER, Figure
from benchmarks.service_load import Sitting, script
from littletown.services.runtime.settings import CACHE_MB
from littletown.services.runtime.tasks import stop_all

_SCRIPTS = 50
_MOVE_SECONDS = 10
_PATIENCE_SECONDS = 60
"""A page has this long from its game's end to hear all of it, and from the soak's for its audit."""
_SCRUB_SECONDS = 0.1
_MOST_GROWTH = 1.05


@dataclass
class _Table:
    """`made` is how many moves it has had, and `sent` when each record's move was sent."""

    sitting: Sitting
    made: int = 0
    sent: dict[int, float] = field(default_factory=dict)


class _Soak:
    def __init__(self, server: Served, options: argparse.Namespace) -> None:
        self.server, self.options = server, options
        self.scripts = [script(seed) for seed in range(min(_SCRIPTS, options.tables))]
        self.tables: dict[int, _Table] = {}
        self.ends_at = float("inf")
        self.games = self.failed = self.missed = self.events = self.pages = 0
        self.moves: list[float] = []
        self.lags: list[float] = []
        self.audits: list[float] = []
        self.memory: list[tuple[float, int]] = []
        self.watching, self.scrubbing = Counter[int](), Counter[int]()

    async def run(self) -> None:
        numbers = range(self.options.tables)
        await asyncio.gather(*map(self._start_midway, numbers))
        began = time.monotonic()
        self.ends_at = began + self.options.seconds
        async with asyncio.TaskGroup() as self._group:
            for number in numbers:
                self._group.create_task(self._keep_playing(number))
            scrubbers = [
                self._group.create_task(self._scrub()) for _ in range(self.options.scrubbers)
            ]
            while time.monotonic() < self.ends_at:
                self.memory.append((time.monotonic() - began, self.server.resident_bytes()))
                await asyncio.sleep(min(1, self.options.seconds / 50))
            await stop_all(scrubbers)

    async def _start_midway(self, number: int) -> None:
        """So that games end all through the run, and not together."""
        with closing(Visitor(self.server.port)) as players:
            table = await self._sit(number, players)
            while table.made < len(table.sitting.script.moves) * number // self.options.tables:
                await move(players, table.sitting, table.made)
                table.made += 1

    async def _sit(self, number: int, players: Visitor) -> _Table:
        game = random.choice(self.scripts)
        self.tables[number] = _Table(await sit(self.server, players, game))
        return self.tables[number]

    async def _keep_playing(self, number: int) -> None:
        count = len(range(number, self.options.pages, self.options.tables))
        table = self.tables[number]
        with closing(Visitor(self.server.port)) as players:
            while True:
                length = asyncio.get_running_loop().create_future()
                for _ in range(count):
                    self._group.create_task(self._watch(table, length))
                length.set_result(await self._play(table, players))
                if time.monotonic() >= self.ends_at:
                    return
                table = await self._sit(number, players)

    async def _play(self, table: _Table, players: Visitor) -> int:
        """To its end, or else it is aborted. Gives the number of its records."""
        sitting, pace = table.sitting, self.options.pace
        for due in itertools.count(time.monotonic() + random.uniform(0, pace), pace):
            if table.made == len(sitting.script.moves):
                self.games += 1
                # Besides its moves, a game has a creation, a deal and a seal.
                return table.made + 3
            await asyncio.sleep(due - time.monotonic())
            if time.monotonic() >= self.ends_at:
                break
            table.sent[table.made + 2] = time.monotonic()
            try:
                async with asyncio.timeout(_MOVE_SECONDS):
                    self.moves.append(await move(players, sitting, table.made))
            except Exception as error:
                self.failed += 1
                print(f"move {table.made} of {sitting.game} failed: {error!r}", file=sys.stderr)
                players.close()
                break
            table.made += 1
        path = f"/v1/games/{sitting.game}/abort"
        aborted = await players.post(path, self.server.operator, {"reason": "the soak is over"})
        return int(aborted["move"]) + 4

    async def _watch(self, table: _Table, length: asyncio.Future[int]) -> None:
        def on_scene(seq: int) -> None:
            if seq in table.sent:
                self.lags.append(time.monotonic() - table.sent[seq])

        page = Page(self.server.port, table.sitting.game, self.watching)
        watching = asyncio.create_task(page.watch(on_scene))
        wanted, ended = list(range(await length)), time.monotonic()
        await asyncio.wait([watching], timeout=_PATIENCE_SECONDS)
        if page.seqs != wanted:
            self.missed += 1
            lacking = sorted({*wanted} - {*page.seqs})
            heard = f"heard {len(page.seqs)} of {len(wanted)}, lacking {lacking}"
            print(f"a page of {table.sitting.game} {heard}", file=sys.stderr)
        try:
            # A busy server may put an audit off, but not once the crowd has gone.
            await asyncio.wait_for(watching, self.ends_at + _PATIENCE_SECONDS - time.monotonic())
            self.audits.append(time.monotonic() - ended)
        except Exception as error:
            print(f"a page of {table.sitting.game} failed: {error!r}", file=sys.stderr)
        self.pages += 1
        self.events += len(page.seqs)

    async def _scrub(self) -> None:
        """Steps through a game under way, and then another. Few of its scenes can be kept."""
        while True:
            table = random.choice(list(self.tables.values()))
            page = Page(self.server.port, table.sitting.game, self.scrubbing)
            with closing(page.visitor):
                for at in range(table.made + 1):
                    await page.scrub_to(at)
                    await asyncio.sleep(_SCRUB_SECONDS)

    def figures(self) -> list[Figure]:
        due = self.options.tables * self.options.seconds / self.options.pace
        moves = (
            f"{len(self.moves):,} made, and {self.games:,} games finished; {_spread(self.moves)}"
        )
        pages = (
            f"{self.pages:,} pages heard of {self.events:,} records; from move to scene "
            f"{_spread(self.lags)}; {_answers(self.watching)}"
        )
        return [
            Figure("Failed moves", self.failed, moves, at_most=0, unit=""),
            Figure("Moves made ÷ those due", 100 * len(self.moves) / due, at_least=90, unit="%"),
            Figure("Pages that missed an event", self.missed, pages, at_most=0, unit=""),
            Figure(
                "Pages that got no passed audit",
                self.pages - len(self.audits),
                f"from the game's end {_spread(self.audits)}",
                at_most=0,
                unit="",
            ),
            growth(self.memory, self.options.warm_up),
            Figure(
                "Scenes served to scrubbers, a second",
                self.scrubbing[200] / self.options.seconds,
                _answers(self.scrubbing),
                unit="",
            ),
        ]


def growth(memory: list[tuple[float, int]], warm_up_seconds: float) -> Figure:
    """`memory` has the resident bytes at so many seconds into the run."""
    warm = [size for seconds, size in memory if seconds >= warm_up_seconds]
    third = len(warm) // 3
    course = ", ".join(f"{size / 2**20:.0f}" for _, size in memory[:: max(1, len(memory) // 10)])
    return Figure(
        f"Memory after {warm_up_seconds:g} s of warm-up, in the last third ÷ in the first",
        median(warm[-third:]) / median(warm[:third]) if third else math.nan,
        f"{course} MiB resident",
        at_most=_MOST_GROWTH,
    )


def _spread(seconds: list[float]) -> str:
    if len(seconds) < 2:
        return "untimed"
    cuts = quantiles(seconds, n=100, method="inclusive")
    return f"p50 {cuts[49] * 1000:.0f} ms, p99 {cuts[98] * 1000:.0f} ms"


def _answers(answers: Counter[int]) -> str:
    return f"{answers[200]:,} requests served and {answers.total() - answers[200]:,} refused"


def _positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("it must be above 0")
    return float(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/soak", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--seconds", type=_positive, default=600, help="how long it runs")
    parser.add_argument("--warm-up", type=_positive, default=240, help="seconds for caches to fill")
    parser.add_argument("--tables", type=int, default=200, help="games under way at any time")
    parser.add_argument("--pace", type=_positive, default=2, help="seconds from move to move")
    parser.add_argument("--pages", type=int, default=1000, help="pages, spread over the tables")
    parser.add_argument("--scrubbers", type=int, default=100, help="each takes ten steps a second")
    parser.add_argument("--workers", type=int, default=1, help="as for `littletown serve`")
    parser.add_argument("--cache-mb", type=int, default=CACHE_MB, help="likewise")
    options = parser.parse_args()
    if options.warm_up >= options.seconds:
        parser.error("memory is judged after the warm-up, so --warm-up must be below --seconds")
    if min(options.tables, options.workers) < 1 or min(options.pages, options.scrubbers) < 0:
        parser.error("it needs a table and a worker, and no number can be below 0")
    print(", ".join(f"{name} {value:g}" for name, value in vars(options).items()), flush=True)
    with served(f"--workers={options.workers}", f"--cache-mb={options.cache_mb}") as server:
        soak = _Soak(server, options)
        asyncio.run(soak.run())
    figures = soak.figures()
    print(HEADER, *(figure.row() for figure in figures), sep="\n")
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
