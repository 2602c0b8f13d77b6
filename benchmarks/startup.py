"""`show` on a file, beside a Python that only imports the three libraries it is built on."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from littletown.services.files.exports import write_export
from littletown.services.files.games import read_game

GAMES = Path(__file__).parent.parent / "tests" / "data" / "games"
BASELINE = [sys.executable, "-c", "import typer, rich.console, msgspec"]
SHOW = [str(Path(sys.executable).with_name("littletown")), "show"]


def measure(quick: bool) -> list[Figure]:
    scoresheet = max(GAMES.glob("standard-*.txt"), key=lambda path: read_game(path).table.moves)
    log = read_game(scoresheet)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "game.jsonl")
        export.write_bytes(write_export(log))
        commands = {
            "baseline": BASELINE,
            "a log": [*SHOW, str(export)],
            "a scoresheet": [*SHOW, str(scoresheet)],
        }
        # As in an installed copy, every module is read as bytecode. The first round writes it.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        rounds = [
            {name: _seconds(command, environment) for name, command in commands.items()}
            for _ in range(2 if quick else 22)
        ][1:]
    typical = {name: median(each[name] for each in rounds) for name in commands}
    baseline = typical.pop("baseline")
    return [
        Figure(
            f"`show` on {name}, against importing typer, rich.console and msgspec",
            seconds / baseline,
            f"{seconds * 1000:.0f} and {baseline * 1000:.0f} ms of CPU; {log.table.moves} moves",
            at_most=2,
        )
        for name, seconds in typical.items()
    ]


def _seconds(command: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    report(measure)
