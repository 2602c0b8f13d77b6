"""Accepted moves over HTTP beside boardgame.io's server, with 200 games at once on each.

It needs Node.js, and installs the peer with npm into a temporary folder. On both sides every seat
has its own connection, and moves as soon as the last move is answered.
"""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

from benchmarks import service_load as load
from benchmarks.figures import Figure, report
from benchmarks.service import Bench, Round, run, served
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal

PACKAGES = ["boardgame.io@0.50.2", "socket.io-client@4.8.4"]
_SCRIPT = Path(__file__).with_name("boardgameio.cjs")
_TITLES = {
    1: "Accepted moves over HTTP ÷ boardgame.io's",
    2: "The same with `--workers 2` ÷ boardgame.io's one process",
}


def _install(folder: Path) -> None:
    flags = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
    subprocess.run(["npm", "install", "--prefer-offline", *flags, *PACKAGES], check=True)


def _peer(folder: Path, tables: int) -> Round:
    command = ["node", str(_SCRIPT), str(tables)]
    said = json.loads(subprocess.check_output(command, cwd=folder))
    return Round(said["moves_per_s"], [], said["server_us_per_move"] / 1e6)


def _ratio(workers: int, ours: list[Round], theirs: list[Round]) -> Figure:
    rates = [median(each.rate for each in side) for side in (ours, theirs)]
    cpus = [median(each.cpu for each in side) * 1e6 for side in (ours, theirs)]
    return Figure(
        _TITLES[workers],
        rates[0] / rates[1],
        f"{rates[0]:,.0f} and {rates[1]:,.0f} a second; {cpus[0]:.0f} and {cpus[1]:.0f} µs of the "
        "server's CPU a move, without NATS's",
        at_least=1.25 if workers == 1 else None,
    )


async def _measure(folder: Path, quick: bool) -> list[Figure]:
    scripts = [load.script(seed) for seed in range(4 if quick else 200)]
    async with AsyncExitStack() as stack:
        benches = {}
        for workers in _TITLES:
            (data_dir := folder / f"workers-{workers}").mkdir()
            port = stack.enter_context(served(data_dir, f"--workers={workers}"))
            journal = await stack.enter_async_context(open_journal(Settings(data_dir)))
            benches[workers] = Bench(journal, port, scripts, workers)
        theirs: list[Round] = []
        ours: dict[int, list[Round]] = {workers: [] for workers in benches}
        # They take turns, so that noise falls on all alike.
        for _ in range(1 if quick else 3):
            theirs.append(await asyncio.to_thread(_peer, folder, len(scripts)))
            for workers, bench in benches.items():
                ours[workers].append(await bench.over_http())
        return [_ratio(workers, rounds, theirs) for workers, rounds in ours.items()]


def measure(quick: bool) -> list[Figure]:
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("the comparison with boardgame.io needs Node.js and npm")
    with tempfile.TemporaryDirectory() as name:
        _install(Path(name))
        return run(_measure(Path(name), quick))


if __name__ == "__main__":
    report(measure)
