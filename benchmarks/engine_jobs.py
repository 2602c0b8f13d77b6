"""`python engine_jobs.py JOB VARIANT GAMES` prints how many moves or steps it made a CPU second.

It imports only what the last release had too, so that either littletown can run it. Each run is a
new process and each game a new deal, so the time includes filling every cache.
"""

import sys
import time
from random import Random

from littletown.aggregate import Game
from littletown.services.bots.search import try_moves
from littletown.services.rl import env

NAMES = ["Red", "Blue", "Green", "Gold"]


def greedy_playouts(variant: str, games: int) -> float:
    chance = Random(1)
    deals = [Game.new(NAMES[: 2 + n % 3], variant, board=1 + n % 2, seed=n) for n in range(games)]
    start, moves = time.process_time(), 0
    for game in deals:
        [end] = try_moves(game._state, [chance.choice(game.legal_moves)], chance.getrandbits(32))
        moves += end.moves
    return moves / (time.process_time() - start)


def environment_steps(variant: str, games: int) -> float:
    """Each step observes, and takes one of the allowed actions at random. Resets count too."""
    chance, towns = Random(1), [env(players, variant) for players in (2, 3, 4)]
    start, steps = time.process_time(), 0
    for number in range(games):
        town = towns[number % 3]
        town.reset(seed=number)
        for _ in town.agent_iter():
            observation, _, over, _, _ = town.last()
            town.step(None if over else chance.choice(observation["action_mask"].nonzero()[0]))
            steps += 1
    return steps / (time.process_time() - start)


if __name__ == "__main__":
    job = {"greedy": greedy_playouts, "environment": environment_steps}[sys.argv[1]]
    print(job(sys.argv[2], int(sys.argv[3])))
