"""Loading a folder of logs into the tables, beside reading and folding the same files.

`--against=PYTHON` also times the load beside the littletown of that interpreter.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import marks
from benchmarks.figures import Figure, report
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.records import VARIANTS
from littletown.services.analysis.prefetch import MOST_WORKERS
from littletown.services.files.exports import write_export
from littletown.services.files.games import read_game
from littletown.services.runtime.workers import cores

NAMES = ["Red", "Blue", "Green", "Gold"]
QUERY = "SELECT count(DISTINCT game) AS games, sum(points) AS points FROM facts"


class Cost(NamedTuple):
    """Seconds on the clock and of all cores, and the bytes of the largest process."""

    wall: float
    cpu: float
    memory: int = 0


def write_game(folder: Path, number: int) -> Path:
    chance, variant = random.Random(number), VARIANTS[number % 3]
    pack = default_pack(variant)
    setup = set_up(pack, NAMES[: 2 + number // 3 % 3], variant)
    log = Log.create(chance.randbytes(6).hex(), setup, pack, chance.randbytes(32).hex())
    while (state := log.table.state) and not state.places:
        log.play(chance.choice(legal_moves(state)), 1_800_000_000_000 + log.table.seq * 1000)
    path = folder / f"{log.id}.jsonl"
    path.write_bytes(write_export(log))
    return path


def replay(paths: list[Path]) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    for path in paths:
        read_game(path)
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def query(folder: Path, data_dir: Path, games: int, python: str = sys.executable) -> Cost:
    """The real command, with its start, its workers and all of DuckDB's threads."""
    command = [python, "-P", "-m", "littletown.cli", "sql", QUERY, "--json", "--from"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, str(folder), "--data-dir", str(data_dir)], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    if answer[0]["games"] != games:
        raise SystemExit(f"the tables have {answer[0]['games']} of {games} games")
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, memory)


def _compared(folder: Path, games: int, other: str) -> list[Figure]:
    """Each side loads twice, first and last or in between."""
    costs = []
    for python in (sys.executable, other, other, sys.executable):
        with tempfile.TemporaryDirectory() as data_dir:
            costs.append(query(folder, Path(data_dir), games, python))
    figures = []
    for field, clock in [("wall", "wall time"), ("cpu", "CPU time")]:
        first, *others, last = (getattr(cost, field) for cost in costs)
        ours, theirs = (first + last) / 2, sum(others) / 2
        name = f"That load, over the other littletown's, in {clock}"
        figures.append(Figure(name, ours / theirs, f"{ours:.1f} s; {theirs:.1f} s", at_most=1))
    return figures


def measure(quick: bool) -> list[Figure]:
    few, all = (10, 100) if quick else (1_000, 10_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "games")
        folder.mkdir()
        paths = [write_game(folder, number) for number in range(few)]
        small = query(folder, Path(scratch, "few"), few)
        paths += [write_game(folder, number) for number in range(few, all)]
        # Half of the replay comes on either side, so that a change in load falls on both alike.
        before = replay(paths[: all // 2])
        full = query(folder, Path(scratch, "all"), all)
        after = replay(paths[all // 2 :])
        write_game(folder, all)
        again = query(folder, Path(scratch, "all"), all + 1)
        flags = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
        other = flags.get("--against")
        compared = _compared(folder, all + 1, other) if other else []
    processes = 1 + min(cores(), MOST_WORKERS)
    figures = []
    for field, clock in [("wall", f"wall time on {cores()} cores"), ("cpu", "CPU time")]:
        bare = getattr(before, field) + getattr(after, field)
        first, whole, later = (getattr(cost, field) for cost in (small, full, again))
        figures += [
            Figure(
                f"Loading {all:,} games into the tables, over a bare replay, in {clock}",
                bare / whole,
                f"{all / whole:,.0f} games/s; replay {all / bare:,.0f}",
                at_least=0.5,
            ),
            Figure(
                f"Time for each game at {all:,}, over that at {few:,}, in {clock}",
                (whole / all) / (first / few),
                f"{whole:.1f} s; {first:.1f} s",
                at_most=1.25,
            ),
            Figure(
                f"A query after one new game, over the full load, in {clock}",
                100 * later / whole,
                f"{later:.2f} s",
                at_most=5,
                unit="%",
            ),
        ]
    most = f"at most: {processes} processes, the largest of {full.memory / 1e6:.0f} MB"
    peak = processes * full.memory / 1e6
    figures.append(Figure("Peak memory of that load", peak, most, at_most=1000, unit=" MB"))
    return [*figures, *compared, *marks.measure(quick)]


if __name__ == "__main__":
    report(measure)
