"""Keeps a crowd on one server. It fails on a failed move, a missed event or memory that grows."""

import argparse
import asyncio
import itertools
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
from littletown.services.runtime.tasks import stop_all

_SCRIPTS = 50
_MOVE_SECONDS = 10
_SEAL_SECONDS = 60
"""How long after a game's end its pages have to hear all of it, and to get its audit."""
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
        self.games = self.failed = self.missed = self.unaudited = self.events = self.pages = 0
        self.moves: list[float] = []
        self.lags: list[float] = []
        self.memory: list[int] = []
        self.watching, self.scrubbing = Counter[int](), Counter[int]()

    async def run(self) -> None:
        numbers = range(self.options.tables)
        await asyncio.gather(*map(self._start_midway, numbers))
        self.ends_at = time.monotonic() + self.options.seconds
        async with asyncio.TaskGroup() as self._group:
            for number in numbers:
                self._group.create_task(self._keep_playing(number))
            scrubbers = [
                self._group.create_task(self._scrub()) for _ in range(self.options.scrubbers)
            ]
            while time.monotonic() < self.ends_at:
                self.memory.append(self.server.resident_bytes())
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
        wanted = list(range(await length))
        try:
            try:
                await asyncio.wait_for(watching, _SEAL_SECONDS)
            except TimeoutError:
                self.unaudited += 1
            if page.seqs != wanted:
                lacking = sorted({*wanted} - {*page.seqs})
                raise RuntimeError(f"it heard {len(page.seqs)} of {len(wanted)}, lacking {lacking}")
        except Exception as error:
            self.missed += 1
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
        fifth = len(self.memory) // 5
        middle, last = median(self.memory[2 * fifth : 3 * fifth]), median(self.memory[-fifth:])
        course = ", ".join(f"{each / 2**20:.0f}" for each in self.memory[:: max(1, fifth // 2)])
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
            Figure(f"Pages with no audit {_SEAL_SECONDS} s after the end", self.unaudited, unit=""),
            Figure(
                "Memory in the last fifth of the run ÷ in the middle fifth",
                last / middle,
                f"{course} MiB resident",
                at_most=_MOST_GROWTH,
            ),
            Figure(
                "Scenes served to scrubbers, a second",
                self.scrubbing[200] / self.options.seconds,
                _answers(self.scrubbing),
                unit="",
            ),
        ]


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
    parser.add_argument("--tables", type=int, default=200, help="games under way at any time")
    parser.add_argument("--pace", type=_positive, default=2, help="seconds from move to move")
    parser.add_argument("--pages", type=int, default=1000, help="pages, spread over the tables")
    parser.add_argument("--scrubbers", type=int, default=100, help="each takes ten steps a second")
    parser.add_argument("--workers", type=int, default=1, help="as for `littletown serve`")
    options = parser.parse_args()
    if min(options.tables, options.workers) < 1 or min(options.pages, options.scrubbers) < 0:
        parser.error("it needs a table and a worker, and no number can be below 0")
    print(", ".join(f"{name} {value:g}" for name, value in vars(options).items()), flush=True)
    with served(f"--workers={options.workers}") as server:
        soak = _Soak(server, options)
        asyncio.run(soak.run())
    figures = soak.figures()
    print(HEADER, *(figure.row() for figure in figures), sep="\n")
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
