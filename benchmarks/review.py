"""Whether a review finds the one blunder planted in a game, and whether its chances come true.

`python -m benchmarks.review SEED` plays other games.
"""

import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.blunders import KINDS, planted
from benchmarks.calibration import Forecast, bots_game, fifths, forecasts, widest_swing
from benchmarks.figures import Figure, report
from littletown.services.analysis.review import Options, review
from littletown.services.analysis.review.losses import first_look
from littletown.services.analysis.review.reviewer import Look, Reviewer
from littletown.services.files.games import read_game
from littletown.services.runtime.workers import cores, in_order

GAMES = 9
"""Of each kind of blunder: every variant at every size of table."""
FORECAST_GAMES = 200
TIMED = Path(__file__).parents[1] / "tests" / "data" / "games" / "standard-4a.txt"


def rank(series: str, bot: str, options: Options, task: tuple[str, int]) -> list[int | None]:
    """The blunder's place among the three costliest turns. The chart has no say, so is not made."""
    log, at = planted(*task, series, bot)
    reviewer = Reviewer(log, options, released=True)
    looks = [Look(turn.at, None, first_look(turn, log.pack)) for turn in reviewer.turns.values()]
    found = reviewer.report(looks, map(reviewer.measure, reviewer.suspects(looks)))
    return [next((place for place, turn in enumerate(found.costliest, 1) if turn.at == at), None)]


def blunders(series: str, bot: str, games: int, options: Options) -> list[Figure]:
    tasks = [(kind, number) for kind in KINDS for number in range(games)]
    ranks = list(in_order(cores(), partial(rank, series, bot, options), tasks, ahead=len(tasks)))

    def found(name: str, places: set[int], at_least: float | None) -> Figure:
        hits = [kind for (kind, _), place in zip(tasks, ranks, strict=True) if place in places]
        detail = ", ".join(f"{kind} {hits.count(kind)} of {games}" for kind in KINDS)
        return Figure(name, 100 * len(hits) / len(tasks), detail, at_least=at_least, unit="%")

    return [
        found(f"A blunder planted among `{bot}` bots tops the review", {1}, 75),
        found(f"A blunder planted among `{bot}` bots is in the top three", {1, 2, 3}, None),
    ]


def forecast(series: str, number: int) -> list[Forecast]:
    return forecasts(bots_game(series, number))


def chances(series: str, games: int) -> list[Figure]:
    seats = list(in_order(cores(), partial(forecast, series), range(games), ahead=games))
    bins, swings = fifths(seats), sum(widest_swing(seat.chances) > 0.9 for seat in seats)
    return [
        Figure(
            "A review's chances: the widest gap to the wins, in any fifth of the range",
            100 * max(abs(each.rated - each.won) for each in bins),
            ", ".join(f"{each.rated:.0%} won {each.won:.0%}" for each in bins) + f"; {games} games",
            at_most=10,
            unit=" points",
        ),
        Figure(
            "Players whose chance moves by over 90 points in five turns",
            100 * swings / len(seats),
            f"{swings} of {len(seats)}",
            unit="%",
        ),
    ]


def measure(quick: bool) -> list[Figure]:
    series = next((word for word in sys.argv[1:] if not word.startswith("--")), "benchmark")
    games, options = (1, Options(playouts=2)) if quick else (GAMES, Options())
    log, start = read_game(TIMED), time.process_time()
    review(log, options, released=True)
    took = time.process_time() - start
    return [
        *(row for bot in ("search", "expert") for row in blunders(series, bot, games, options)),
        *chances(series, 2 if quick else FORECAST_GAMES),
        Figure("A review of four players with Artisans", took, "CPU time", at_most=13, unit=" s"),
    ]


if __name__ == "__main__":
    report(measure)
