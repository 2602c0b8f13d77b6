"""Loading a folder of logs into the tables, beside reading and folding the same files."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, report
from littletown.aggregate.decide import legal_moves
from littletown.aggregate.log import Log
from littletown.aggregate.pack_toml import default_pack
from littletown.aggregate.setting_up import set_up
from littletown.events.records import VARIANTS
from littletown.services.exports import write_export
from littletown.services.files import read_game

NAMES = ["Red", "Blue", "Green", "Gold"]
QUERY = "SELECT count(DISTINCT game) AS games, sum(points) AS points FROM facts"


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


def replay(paths: list[Path]) -> float:
    start = time.process_time()
    for path in paths:
        read_game(path)
    return time.process_time() - start


def query(folder: Path, data_dir: Path, games: int) -> tuple[float, resource.struct_rusage]:
    """The real command's CPU seconds, with its start and all of DuckDB's threads."""
    command = [sys.executable, "-m", "littletown.cli", "sql", QUERY, "--json", "--from"]
    with subprocess.Popen(
        [*command, str(folder), "--data-dir", str(data_dir)], stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    if answer[0]["games"] != games:
        raise SystemExit(f"the tables have {answer[0]['games']} of {games} games")
    return usage.ru_utime + usage.ru_stime, usage


def measure(quick: bool) -> list[Figure]:
    few, all = (10, 100) if quick else (1_000, 10_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "games")
        folder.mkdir()
        paths = [write_game(folder, number) for number in range(few)]
        small, _ = query(folder, Path(scratch, "few"), few)
        paths += [write_game(folder, number) for number in range(few, all)]
        # Half of the replay comes on either side, so that a change in load falls on both alike.
        bare = replay(paths[: all // 2])
        full, usage = query(folder, Path(scratch, "all"), all)
        bare += replay(paths[all // 2 :])
        write_game(folder, all)
        again, _ = query(folder, Path(scratch, "all"), all + 1)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return [
        Figure(
            f"Loading {all:,} games into the tables, over a bare replay",
            bare / full,
            f"{all / full:,.0f} games/s; replay {all / bare:,.0f}",
            at_least=0.5,
        ),
        Figure("Peak memory of that load", megabytes, at_most=1000, unit=" MB"),
        Figure(
            f"Time for each game at {all:,}, over that at {few:,}",
            (full / all) / (small / few),
            f"{full:.1f} s; {small:.1f} s",
            at_most=1.25,
        ),
        Figure(
            "A query after one new game, over the full load",
            100 * again / full,
            f"{again:.2f} s",
            at_most=5,
            unit="%",
        ),
    ]


if __name__ == "__main__":
    report(measure)
