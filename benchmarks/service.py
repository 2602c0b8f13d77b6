"""One `littletown serve` under load: moves beside bare publishes, its memory, and many feeds."""

import asyncio
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from typing import TypeVar

import httpx

from benchmarks import service_load as load
from benchmarks.figures import Figure, report
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Journal, open_journal

OPERATOR = secrets.token_hex(16)
_REPORT_SECONDS = 1.1
"""By then every worker's figures are in `/metrics`."""

T = TypeVar("T")


@dataclass(frozen=True)
class Round:
    """`cpu` is the referee's seconds for each move."""

    rate: float
    seconds: list[float]
    cpu: float


@dataclass(frozen=True)
class Bench:
    journal: Journal
    port: int
    scripts: list[load.Script]
    workers: int = 1

    def gauge(self, name: str) -> float:
        text = httpx.get(f"http://127.0.0.1:{self.port}/metrics", trust_env=False).text
        return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (.*)$", text, re.M)))

    async def sit(self, count: int | None = None) -> list[load.Sitting]:
        return [await load.sit(self.journal, OPERATOR, each) for each in self.scripts[:count]]

    async def timed(self, games: Iterable[Awaitable[list[float]]]) -> Round:
        cpu, began = self.gauge("process_cpu_seconds_total"), time.perf_counter()
        seconds = [each for game in await asyncio.gather(*games) for each in game]
        rate = len(seconds) / (time.perf_counter() - began)
        # The directory's share of the work ends here, and must not slow whatever is measured next.
        await self.list_games()
        if self.workers > 1:
            await asyncio.sleep(_REPORT_SECONDS)
        return Round(rate, seconds, (self.gauge("process_cpu_seconds_total") - cpu) / len(seconds))

    async def list_games(self) -> None:
        async with httpx.AsyncClient(trust_env=False, timeout=120) as client:
            (await client.get(f"http://127.0.0.1:{self.port}/v1/games?limit=1")).raise_for_status()

    async def bare(self) -> Round:
        """The same records, as many at once, to a stream that nobody reads, by nats-py itself."""
        stream, run = self.journal.connection.jetstream(), secrets.token_hex(4)
        await stream.add_stream(name="BARE", subjects=["bare.>"])

        async def publish(script: load.Script) -> list[float]:
            last = 0
            for line in script.lines:
                guard = {"Nats-Expected-Last-Subject-Sequence": str(last)}
                last = (await stream.publish(f"bare.{run}.{script.seed}", line, headers=guard)).seq
            return [0.0] * len(script.lines)

        return await self.timed(map(publish, self.scripts))

    async def over_nats(self) -> Round:
        send = load.over_nats(self.journal)
        return await self.timed([load.play(sitting, send) for sitting in await self.sit()])

    async def signed(self) -> Round:
        sittings = [await load.sit_players(self.journal, OPERATOR, each) for each in self.scripts]
        tables = [(each, await load.signing(self.journal, each)) for each in sittings]
        return await self.timed(load.play(sitting, send) for sitting, send in tables)

    async def over_http(self) -> Round:
        tables = [await load.HttpTable.open(self.port, each) for each in await self.sit()]
        return await self.timed(table.play() for table in tables)

    async def feeds(self, count: int) -> Figure:
        sittings = await self.sit(count // 10)
        readers = [(each, await load.Connection.open(self.port)) for each in sittings * 10]
        for sitting, line in readers:
            await line.follow(sitting.game)
        open_at_once = self.gauge("littletown_open_feeds")
        reading = asyncio.gather(*(line.event_ids() for _, line in readers))
        played = await self.timed(
            load.play(each, load.over_nats(self.journal)) for each in sittings
        )
        feeds = await reading
        # Besides its moves, a game has a creation, a deal and a seal.
        whole = sum(
            ids == list(range(len(sitting.script.moves) + 3))
            for (sitting, _), ids in zip(readers, feeds, strict=True)
        )
        return Figure(
            "Open feeds that got every event, once and in order",
            whole,
            f"{open_at_once:,.0f} open on {len(sittings)} games; {sum(map(len, feeds)):,} events "
            f"at {played.rate:,.0f} moves/s",
            at_least=count,
            unit="",
        )


def _share(title: str, rounds: list[Round], against: list[Round], target: float) -> Figure:
    cuts = quantiles([each for round in rounds for each in round.seconds], n=100)
    rate, base = (median(each.rate for each in side) for side in (rounds, against))
    return Figure(
        title,
        100 * rate / base,
        f"{rate:,.0f} and {base:,.0f} a second; p50 {cuts[49] * 1000:.0f} ms, "
        f"p99 {cuts[98] * 1000:.0f} ms; {median(each.cpu for each in rounds) * 1e6:.0f} µs of "
        "the referee's CPU a move",
        at_least=target,
        unit="%",
    )


async def _measure(folder: Path, port: int, quick: bool) -> list[Figure]:
    tables = 4 if quick else 200
    async with open_journal(Settings(folder)) as journal:
        bench = Bench(journal, port, [load.script(seed) for seed in range(tables)])
        await bench.over_nats()
        before = bench.gauge("process_resident_memory_bytes")
        bare, nats, http = [], [], []
        # They take turns, so that noise falls on all alike. With the first, that is ten rounds.
        for _ in range(3):
            nats.append(await bench.over_nats())
            bare.append(await bench.bare())
            nats.append(await bench.over_nats())
            http.append(await bench.over_http())
        after = bench.gauge("process_resident_memory_bytes")
        signed, unsigned = [], []
        for _ in range(3):
            signed.append(await bench.signed())
            unsigned.append(await bench.over_nats())
        return [
            _share("Accepted moves over NATS ÷ bare guarded publishes", nats, bare, 35),
            _share("Accepted moves over HTTP ÷ bare guarded publishes", http, bare, 10),
            _share("Signed moves ÷ unsigned ones, over NATS", signed, unsigned, 65),
            Figure(
                f"Memory after {tables * 10:,} finished games ÷ after {tables}",
                after / before,
                f"{after / 2**20:.0f} and {before / 2**20:.0f} MiB resident",
                at_most=1.15,
            ),
            await bench.feeds(tables * 5),
        ]


@contextmanager
def served(folder: Path, *flags: str) -> Iterator[int]:
    """A referee as an operator would start it, logging to a file. It gives the port."""
    command = [sys.executable, "-m", "littletown.cli", "serve", "--port=0", f"--data-dir={folder}"]
    env = {**os.environ, "LITTLETOWN_OPERATOR_TOKEN": OPERATOR, "LITTLETOWN_NATS_URL": ""}
    with (
        (folder / "serve.log").open("w") as log,
        subprocess.Popen(
            [*command, *flags], stdout=subprocess.PIPE, stderr=log, env=env
        ) as process,
    ):
        try:
            assert process.stdout
            yield int(process.stdout.readline().rpartition(b":")[2])
        finally:
            process.terminate()


def run(work: Coroutine[None, None, T]) -> T:
    """On uvloop where there is one, since the load shares the cores with what it measures."""
    if sys.platform != "win32":
        import resource

        import uvloop

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, 2048), most))
        return uvloop.run(work)
    return asyncio.run(work)


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as name, served(Path(name)) as port:
        return run(_measure(Path(name), port, quick))


if __name__ == "__main__":
    report(measure)
