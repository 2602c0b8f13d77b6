"""Random playouts through the public `Game`, dealing included, beside other engines.

OpenSpiel is too large for the development packages: `pip install open_spiel` adds its figure.
`--against=PYTHON` also times greedy playouts and the environment beside that Python's littletown.
"""

import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.baselines import catanatron_playouts, chess_playouts, open_spiel_playouts
from benchmarks.figures import Figure, rates, report
from littletown.aggregate import Game
from littletown.events.records import VARIANTS

NAMES = ["Red", "Blue", "Green", "Gold"]


def playouts(variant: str, games: int, chance: random.Random) -> int:
    moves = 0
    for number in range(games):
        players, board = NAMES[: 2 + number % 3], 1 + number % 2
        game = Game.new(players, variant, board=board, seed=chance.randrange(2**32))
        while not game.finished:
            game = game.play(chance.choice(game.legal_moves))
        moves += game.move
    return moves


def _beside(python: str, job: str, variant: str, batches: int) -> tuple[float, float]:
    """Our rate and theirs. The two processes take turns, so that noise falls on both alike."""
    script = Path(__file__).with_name("engine_jobs.py")
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        sides = [
            stack.enter_context(
                subprocess.Popen([each, "-P", script, job, variant], stdin=pipe, stdout=pipe)
            )
            for each in (sys.executable, python)
        ]
        counts, seconds = [0.0, 0.0], [0.0, 0.0]
        for _ in range(batches):
            for index, side in enumerate(sides):
                assert side.stdin and side.stdout
                side.stdin.write(b"\n")
                side.stdin.flush()
                count, took = map(float, side.stdout.readline().split())
                counts[index] += count
                seconds[index] += took
    assert counts[0] == counts[1], "the two played different games"
    return counts[0] / seconds[0], counts[1] / seconds[1]


def _release_figures(python: str, quick: bool) -> Iterator[Figure]:
    jobs = {"greedy": ("Greedy playouts", "moves", 40), "environment": ("Environment", "steps", 8)}
    for job, (name, unit, batches) in jobs.items():
        for variant in VARIANTS:
            ours, theirs = _beside(python, job, variant, 1 if quick else batches)
            detail = f"{ours:,.0f} {unit}/s; the release {theirs:,.0f}"
            yield Figure(
                f"{name} in {variant}, over the release", ours / theirs, detail, at_least=2
            )


def measure(quick: bool) -> list[Figure]:
    chance, scale = random.Random(1), 1 if quick else 10
    flags = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
    jobs: dict[str, Callable[[], int]] = {
        "python-chess": partial(chess_playouts, 10 * scale, chance),
        "Catanatron": partial(catanatron_playouts, 2 * scale, chance),
    }
    for variant in VARIANTS:
        jobs[variant] = partial(playouts, variant, 24 * scale, chance)
    if find_spec("pyspiel"):
        jobs["OpenSpiel"] = partial(open_spiel_playouts, 10 * scale, chance)
    rate = rates(jobs)
    others = ("python-chess", "Catanatron")
    beside = ", ".join(f"{name} {rate[name]:,.0f}" for name in others)
    figures = [
        Figure(
            "Random playouts, over the faster other engine",
            rate["base"] / max(rate[name] for name in others),
            f"{rate['base']:,.0f} moves/s; {beside}",
            at_least=1,
        ),
        *(
            Figure(
                f"Playouts of {variant} Artisans, over the base game",
                rate[variant] / rate["base"],
                f"{rate[variant]:,.0f} moves/s",
                at_least=0.5,
            )
            for variant in VARIANTS[1:]
        ),
    ]
    if theirs := rate.get("OpenSpiel"):
        detail = f"{rate['base']:,.0f} moves/s; its C++ chess from Python {theirs:,.0f}"
        figures.append(Figure("Random playouts, over OpenSpiel", rate["base"] / theirs, detail))
    if python := flags.get("--against"):
        figures += _release_figures(python, quick)
    return figures


if __name__ == "__main__":
    report(measure)
