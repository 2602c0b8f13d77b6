"""Whether a review finds the one blunder planted in a game, and whether its figures come true.

`python -m benchmarks.review SEED` plays other games. `--only=search`, `--only=expert` or
`--only=chances` runs one part, and `--games=N` plants each kind of blunder in N games.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.blunders import KINDS, planted
from benchmarks.calibration import Forecast, bots_game, fifths, forecasts, played_out, widest_swing
from benchmarks.figures import Figure, report
from littletown.services.analysis.review import Options, review
from littletown.services.analysis.review.losses import first_look
from littletown.services.analysis.review.reviewer import Look, Reviewer
from littletown.services.files.games import read_game
from littletown.services.runtime.workers import cores, in_order

GAMES = 9
"""Of each kind of blunder: every variant at every size of table."""
FORECAST_GAMES = 200
PARTS = ("search", "expert", "chances")
TIMED = Path(__file__).parents[1] / "tests" / "data" / "games" / "standard-4a.txt"


class Found(NamedTuple):
    """The blunder's `place` among the three costliest turns, and some losses.

    The review `claimed` one for its first turn. `first` and `blunder` are played to the game's end.
    """

    place: int | None
    claimed: float
    first: float
    blunder: float


def rank(series: str, bot: str, options: Options, task: tuple[str, int]) -> list[Found]:
    """The chart has no say, so is not made."""
    log, at = planted(*task, series, bot)
    reviewer = Reviewer(log, options, released=True)
    losses = {turn.at: first_look(turn, log.pack) for turn in reviewer.turns.values()}
    looks = [Look(each, None, loss) for each, loss in losses.items()]
    costliest = reviewer.report(looks, map(reviewer.measure, reviewer.suspects(looks))).costliest
    place = next((place for place, turn in enumerate(costliest, 1) if turn.at == at), None)
    first, claimed = (costliest[0].at, costliest[0].loss) if costliest else (at, 0.0)
    count = max(options.playouts // 4, 2)
    costs = {
        each: played_out(reviewer.turns[each], losses[each].better, log.pack, count).points
        for each in {first, at}
    }
    return [Found(place, claimed, costs[first], costs[at])]


def blunders(series: str, bot: str, games: int, options: Options) -> list[Figure]:
    tasks = [(kind, number) for kind in KINDS for number in range(games)]
    ranks = list(in_order(cores(), partial(rank, series, bot, options), tasks, ahead=len(tasks)))

    def found(name: str, places: set[int], at_least: float | None) -> Figure:
        hits = [kind for (kind, _), each in zip(tasks, ranks, strict=True) if each.place in places]
        detail = ", ".join(f"{kind} {hits.count(kind)} of {games}" for kind in KINDS)
        return Figure(name, 100 * len(hits) / len(tasks), detail, at_least=at_least, unit="%")

    _, claims, firsts, planted_costs = zip(*ranks, strict=True)
    error = stdev(each.claimed - each.first for each in ranks) / len(ranks) ** 0.5
    return [
        found(f"A blunder planted among `{bot}` bots tops the review", {1}, 75),
        found(f"A blunder planted among `{bot}` bots is in the top three", {1, 2, 3}, None),
        Figure(
            f"The top turn's loss among `{bot}` bots, less its cost when played to the end",
            fmean(claims) - fmean(firsts),
            f"{fmean(claims):.1f} and {fmean(firsts):.1f}, standard error {error:.1f}; "
            f"the blunder costs {fmean(planted_costs):.1f}",
            unit=" points",
        ),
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


def cpu_time(options: Options) -> Figure:
    log, start = read_game(TIMED), time.process_time()
    review(log, options, released=True)
    took = time.process_time() - start
    return Figure("A review of four players with Artisans", took, "CPU time", at_most=13, unit=" s")


def measure(quick: bool) -> Iterator[Figure]:
    series = next((word for word in sys.argv[1:] if not word.startswith("--")), "benchmark")
    flags = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
    parts = [part for part in PARTS if flags.get("--only", part) == part]
    if not parts:
        sys.exit(f"--only takes one of {', '.join(PARTS)}")
    games = int(flags.get("--games", 1 if quick else GAMES))
    options = Options(playouts=2) if quick else Options()
    for part in parts:
        if part == "chances":
            yield cpu_time(options)
            yield from chances(series, 2 if quick else FORECAST_GAMES)
        else:
            yield from blunders(series, part, games, options)


if __name__ == "__main__":
    report(measure)
