"""Fits the review's `curve.json` to wins, and its `trust.json` to playouts to the game's end."""

import json
import sys
from collections.abc import Sequence
from itertools import product
from math import ceil, sqrt
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.calibration import bots_game, played_out
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import advance
from littletown.events.notation import parse_move
from littletown.services.analysis.review import chances
from littletown.services.analysis.review.estimates import Gap, faded, gap
from littletown.services.analysis.review.losses import Loss, first_look
from littletown.services.analysis.review.playouts import endings
from littletown.services.analysis.review.reviewer import HORIZON, SPARES, Options
from littletown.services.analysis.review.turns import seen_turns
from littletown.services.runtime.workers import cores, in_order

SERIES = "fitting"
"""The benchmark plays other games."""
GUESSES = 4
STEP = 0.05
GAMES_PER_COSTED = 10
"""Playing a game's worst turns to the end is slow, so only one game in so many gets that."""
FULL_PLAYOUTS = 8
_MOST_RIVALS = 3


class Sample(NamedTuple):
    """A turn. `leads` has the rivals' for each guess, with minus infinity for an empty seat."""

    leads: list[list[float]]
    turns_left: float
    win: float


class Costed(NamedTuple):
    """A turn's loss at first look, as a review measures it, and at the game's end."""

    first: Loss
    measured: Gap
    final: Gap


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


def costed(number: int) -> list[Costed]:
    """The turns of a game that lose most at first look."""
    log, options, found = bots_game(SERIES, number), Options(), []
    looks = [(turn, first_look(turn, log.pack)) for turn in seen_turns(log)]
    looks = sorted((look for look in looks if look[1].ahead), key=lambda look: -look[1].points)
    for turn, loss in looks[: options.top + SPARES]:
        ends = [
            endings(turn, way, log.pack, horizon=HORIZON, count=options.playouts // 2, seed=0)
            for way in (turn.played, loss.better)
        ]
        final = played_out(turn, loss.better, log.pack, FULL_PLAYOUTS)
        found.append(Costed(loss, gap(*ends), final))
    return found


def fit_trust(turns: Sequence[Costed]) -> dict[str, float]:
    """The fades by least squares. The doubt is the error that is left, less the playouts' luck."""

    def squared_error(seen: Sequence[tuple[float, float]], fade: float) -> float:
        pairs = zip(seen, turns, strict=True)
        return sum((faded(*each, fade) - turn.final.points) ** 2 for each, turn in pairs)

    def best_fade(seen: Sequence[tuple[float, float]]) -> float:
        return min((n / 100 for n in range(100)), key=lambda fade: squared_error(seen, fade))

    gaps = [turn.measured for turn in turns]
    measured = [(each.points, each.turns_left) for each in gaps]
    fade = best_fade(measured)
    luck = sum(faded(each.luck, each.turns_left, fade) ** 2 for each in gaps)
    error = squared_error(measured, fade) - luck - sum(turn.final.luck**2 for turn in turns)
    return {
        "first_fade": best_fade([(turn.first.ahead, turn.first.turns_left) for turn in turns]),
        "fade": fade,
        "doubt": round(sqrt(max(error, 0) / sum(each.promise**2 for each in gaps)), 2),
    }


def write(name: str, fitted: dict[str, float], turns: int) -> None:
    Path(chances.__file__).with_name(name).write_text(json.dumps(fitted) + "\n")
    print(f"{name}, from {turns:,} turns: {fitted}")


def main(games: int = 300) -> None:
    samples = list(in_order(cores(), play, range(games), ahead=32))
    write("curve.json", fit(samples), len(samples))
    turns = list(in_order(cores(), costed, range(ceil(games / GAMES_PER_COSTED)), ahead=32))
    write("trust.json", fit_trust(turns), len(turns))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
