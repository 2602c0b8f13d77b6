"""Fits `weights.json` of the expert bot by self-play. The same arguments give the same weights.

It starts from a guess. Each round plays games with some exploration, and then regresses each turn's
TD(λ) return on the features of the position that it left. A ridge holds the weights near the guess,
and those of one stage near those of the next.
"""

import json
import sys
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from littletown.aggregate import Game
from littletown.aggregate.rules import advance
from littletown.events.moves import End
from littletown.events.records import VARIANTS
from littletown.services.bots.expert import judgement
from littletown.services.bots.expert.features import NAMES, STAGES, features, stage
from littletown.services.bots.expert.judgement import Weights, as_seen, expected_lead
from littletown.services.bots.expert.planning import Breadth, best_feeding, best_lines
from littletown.services.bots.expert.stock import STOCK_NAMES
from littletown.services.runtime.workers import cores, in_order

FIRST_SEED = 1_000_000
"""Benchmarks and tests deal from other seeds."""
BREADTH = Breadth(cells=5, buildings=2, sites=3, deepened=0)
LAMBDA = 0.6
EXPLORATION = 0.2
RIDGE = 150.0
SMOOTHING = 400.0
GUESS = {
    0.2: (
        "building paid for",
        "spare materials",
        "later trades",
        "coins to 6",
        "spare food",
        "income without coins",
    ),
    0.3: (
        *("first building", "second building", "later buildings", "wood to 3", "stone to 3"),
        *("first trades", "coins to 3", "wheat", "next meal", "room for bonus", "progress"),
        *("next points", "next goods", "second cell", "third cell", "next tolls", "tolls now"),
        *("points now", "goods now", "objectives", "coins later", "materials later"),
    ),
    0.5: (
        *(
            "wood for buildings",
            "stone for buildings",
            "coins to 1",
            "houses",
            "points later",
            "meals later",
        ),
        *("gather cards later", "gather cards now", "build cards", "levels", "progress squared"),
        *("tolls later", "crowds later", "crowds now", "visits"),
    ),
    1.0: ("coins", "points for coins", "card bonus", "round bonus", "final bonus"),
    -0.2: (
        "tolls of a small town",
        "hunger out of reach",
        "food not found",
        "bonus at risk",
        "workers on bonus",
    ),
    -0.5: ("hunger with 1", "hunger with 2", "hunger with more"),
    -1.0: ("hunger with no worker",),
}
"""The features that start at each weight. The others start at 0."""

Array = NDArray[np.float64]


class Career(NamedTuple):
    """One seat's turns in one game. Leads are over the rivals' mean."""

    stages: list[int]
    scores: Array
    features: Array
    luck: Array
    """What exploring gave to the seat between each turn and its next."""
    result: float


def play(weights: Weights, seed: int) -> list[Career]:
    chance = Random(seed)
    seats = range(chance.choice([2, 2, 2, 2, 2, 2, 3, 4]))
    # Base games are the quickest, and teach most of the weights.
    variant = chance.choices(VARIANTS, [10, 1, 1])[0]
    state = Game.new(
        ["ABCD"[seat] for seat in seats], variant, seed=seed, board=1 + seed % 2
    )._state
    stages: list[list[int]] = [[] for _ in seats]
    leads: list[list[Array]] = [[] for _ in seats]
    luck: list[list[float]] = [[0.0] for _ in seats]
    while state.phase != "over":
        if state.phase == "feed":
            advance(state, best_feeding(state))
            continue
        lines, mover = best_lines(state, weights, BREADTH), state.seat
        line = chance.choice(lines) if chance.random() < EXPLORATION else lines[0]
        for move in line.moves:
            advance(state, move)
        for seat in seats:
            luck[seat][-1] += (lines[0].lead - line.lead) * (-1 if seat == mover else 1 / seats[-1])
        if state.phase == "work":
            rows = np.c_[[player.score for player in state.players], features(as_seen(state))]
            leads[mover].append(rows[mover] - np.delete(rows, mover, axis=0).mean(axis=0))
            stages[mover].append(stage(state))
            luck[mover].append(0.0)
        advance(state, End())
    return [
        Career(stages[s], lead[:, 0], lead[:, 1:], np.array(luck[s][1:]), expected_lead(state, s))
        for s, lead in enumerate(map(np.array, leads))
    ]


def fit(guess: Array, careers: list[Career]) -> Array:
    """Least-squares TD(λ): the weights at which the returns and the values agree."""
    apart = np.diff(np.eye(STAGES), axis=0)
    left = np.kron(RIDGE * np.eye(STAGES) + SMOOTHING * apart.T @ apart, np.eye(len(NAMES)))
    right = RIDGE * guess.ravel()
    for career in careers:
        turns = np.arange(len(career.stages))
        staged = np.zeros((len(turns), STAGES, len(NAMES)))
        staged[turns, career.stages] = career.features
        rows = staged.reshape(len(turns), -1)
        traces = np.tril(LAMBDA ** np.abs(turns[:, None] - turns)) @ rows
        left += traces.T @ -np.diff(rows, axis=0, append=0)
        right += traces.T @ (np.diff(career.scores, append=career.result) - career.luck)
    # Goods never harm and hunger never helps, though games in which they seem to are common.
    signs = np.sign(guess * np.isin(NAMES, STOCK_NAMES)).ravel()
    free = np.ones(len(signs), dtype=bool)
    while True:
        weights = np.zeros(len(signs))
        weights[free] = np.linalg.solve(left[free][:, free], right[free])
        if min(weights * signs) >= 0:
            return weights.reshape(guess.shape).round(2)
        free[np.argmin(weights * signs)] = False


def main(rounds: int = 5, games: int = 250) -> None:
    starts = {name: weight for weight, names in GUESS.items() for name in names}
    weights = guess = np.array([[starts.get(name, 0.0) for name in NAMES]] * STAGES)
    careers: list[Career] = []
    for number in range(rounds):
        seeds = range(FIRST_SEED + number * games, FIRST_SEED + (number + 1) * games)
        careers += in_order(cores(), partial(play, weights.tolist()), seeds, ahead=32)
        weights = fit(guess, careers)
        named = zip(NAMES, (weights.T + 0.0).tolist(), strict=True)
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in named)
        Path(judgement.__file__).with_name("weights.json").write_text("{\n" + lines + "\n}\n")
        print(f"round {number + 1} of {rounds}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
