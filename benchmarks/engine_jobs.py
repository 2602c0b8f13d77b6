"""`python engine_jobs.py JOB VARIANT` plays a batch for each line, and prints its count and time.

It imports only what the last release had too, so that either littletown can run it. The process is
new and each game has a new deal, so the time includes filling every cache.
"""

import sys
import time
from collections.abc import Iterator
from itertools import count
from random import Random

from littletown.aggregate import Game
from littletown.services.bots.search import try_moves
from littletown.services.rl import env

NAMES = ["Red", "Blue", "Green", "Gold"]


def greedy_playouts(variant: str) -> Iterator[tuple[int, float]]:
    """Whole games after one random move, as `search` plays them, at each table size and board."""
    chance = Random(1)
    for first in count(step=24):
        seeds = range(first, first + 24)
        games = [Game.new(NAMES[: 2 + n % 3], variant, board=1 + n % 2, seed=n) for n in seeds]
        start, moves = time.process_time(), 0
        for game in games:
            opening = chance.choice(game.legal_moves)
            moves += try_moves(game._state, [opening], chance.getrandbits(32))[0].moves
        yield moves, time.process_time() - start


def environment_steps(variant: str) -> Iterator[tuple[int, float]]:
    """Each step observes, and takes one of the allowed actions at random. Resets count too."""
    chance, towns = Random(1), [env(players, variant) for players in (2, 3, 4)]
    while True:
        start, steps = time.process_time(), 0
        for town in towns:
            town.reset(seed=chance.getrandbits(32))
            for _ in town.agent_iter():
                seen, _, over, _, _ = town.last()
                town.step(None if over else chance.choice(seen["action_mask"].nonzero()[0]))
                steps += 1
        yield steps, time.process_time() - start


if __name__ == "__main__":
    batches = {"greedy": greedy_playouts, "environment": environment_steps}[sys.argv[1]](
        sys.argv[2]
    )
    for _ in sys.stdin:
        print(*next(batches), flush=True)
