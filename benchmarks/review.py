"""How often a review with the default flags finds the one blunder planted in a whole game."""

import time
from pathlib import Path

from benchmarks.blunders import KINDS, planted
from benchmarks.figures import Figure, report
from littletown.services.analysis.review import review
from littletown.services.analysis.review.losses import worst_losses
from littletown.services.analysis.review.playouts import open_playouts
from littletown.services.analysis.review.reviewer import PLAYOUTS
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.files.games import read_game
from littletown.services.runtime.workers import cores, open_workers

GAMES = 9
"""Of each kind: every variant at every size of table."""
TIMED = Path(__file__).parents[1] / "tests" / "data" / "games" / "standard-4a.txt"


def rank(task: tuple[str, int, int]) -> int | None:
    """The blunder's place among the three costliest turns. The chart has no say, so is not made."""
    kind, number, playouts = task
    log, at = planted(kind, number, "benchmark")
    turns = list(seen_turns(log))
    with open_playouts(log.pack, turns, 0, 1, lambda stage, done, total: None) as play:
        losses = worst_losses(play, turns, log.pack, playouts, 3, 0)
    return next((place for place, loss in enumerate(losses, 1) if loss.turn.at == at), None)


def measure(quick: bool) -> list[Figure]:
    games, playouts = (1, 2) if quick else (GAMES, PLAYOUTS)
    with open_workers(cores(), rank) as submit:
        asked = {kind: [submit((kind, n, playouts)) for n in range(games)] for kind in KINDS}
        ranks = {kind: [each.result() for each in futures] for kind, futures in asked.items()}

    def found(name: str, places: set[int]) -> Figure:
        hits = {kind: sum(place in places for place in ranks[kind]) for kind in KINDS}
        detail = ", ".join(f"{kind} {hits[kind]} of {games}" for kind in KINDS)
        return Figure(name, 100 * sum(hits.values()) / (games * len(KINDS)), detail, unit="%")

    log, start = read_game(TIMED), time.process_time()
    review(log, released=True, playouts=playouts)
    took = time.process_time() - start
    return [
        found("A planted blunder tops the review", {1}),
        found("A planted blunder is in the review's top three", {1, 2, 3}),
        Figure("A review of four players with Artisans", took, "CPU time", at_most=30, unit=" s"),
    ]


if __name__ == "__main__":
    report(measure)
