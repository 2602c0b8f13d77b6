"""Fits `curve.json` of the review: the curve under which wins were likeliest."""

import json
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.calibration import bots_game
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import advance
from littletown.events.notation import parse_move
from littletown.services.analysis.review import chances
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.runtime.workers import cores, in_order

SERIES = "fitting"
"""The benchmark plays other games."""
GUESSES = 4
STEP = 0.05
_MOST_RIVALS = 3


class Sample(NamedTuple):
    """A turn. `leads` has the rivals' for each guess, with minus infinity for an empty seat."""

    leads: list[list[float]]
    turns_left: float
    win: float


def samples_of(log: Log) -> list[Sample]:
    end, chance, samples = log.table.state, Random(0), []
    assert end
    for turn in seen_turns(log):
        states = [turn.guess(log.pack, chance) for _ in range(GUESSES)]
        for state, move in product(states, turn.played[:-1]):
            advance(state, parse_move(move))
        seat, left = states[0].seat, chances.turns_left(states[0])
        if turn.kind == "turn" and left:
            empty = [-np.inf] * (_MOST_RIVALS + 1 - len(end.players))
            leads = [chances.rivals_leads(state, seat) + empty for state in states]
            samples.append(Sample(leads, left, chances.win_chance(end, seat)))
    return samples


def play(number: int) -> list[Sample]:
    return samples_of(bots_game(SERIES, number))


def fit(samples: Sequence[Sample]) -> dict[str, float]:
    leads, left, wins = map(np.array, zip(*samples, strict=True))

    def surprise(curve: Sequence[float]) -> float:
        points, growth, edge = curve
        odds = np.exp(leads / (points + growth * np.sqrt(left))[:, None, None] - edge).sum(axis=2)
        rated = (1 / (1 + odds)).mean(axis=1).clip(1e-6, 1 - 1e-6)
        return float(-np.mean(wins * np.log(rated) + (1 - wins) * np.log(1 - rated)))

    def near(curve: Sequence[float]) -> list[list[float]]:
        steps = product([0, -STEP, STEP], repeat=len(curve))
        found = [[round(a + b, 2) for a, b in zip(curve, step, strict=True)] for step in steps]
        return [each for each in found if min(each[:2]) > 0]

    curve = [1.0, 1.0, 0.0]
    while (best := min(near(curve), key=surprise)) != curve:
        curve = best
    return dict(zip(chances.Curve.__struct_fields__, curve, strict=True))


def main(games: int = 300) -> None:
    samples = list(in_order(cores(), play, range(games), ahead=32))
    curve = json.dumps(fit(samples))
    Path(chances.__file__).with_name("curve.json").write_text(curve + "\n")
    print(f"{len(samples):,} turns: {curve}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
