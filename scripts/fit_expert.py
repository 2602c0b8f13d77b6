"""Fits `weights.json` of the expert bot by self-play, going on from the weights that it has.

Each round plays games with some exploration, and then regresses each turn's TD(λ) return on the
features of the position that it left. A ridge holds the weights near those of the round before.
"""

import json
import sys
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from littletown.aggregate import Game
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import advance
from littletown.events.moves import End
from littletown.events.records import VARIANTS
from littletown.services.bots.expert import judgement
from littletown.services.bots.expert.features import NAMES, STAGES, features, stage
from littletown.services.bots.expert.judgement import Weights, as_seen, expected_lead, town_of
from littletown.services.bots.expert.planning import best_feeding, best_lines
from littletown.services.runtime.workers import cores, in_order

FIRST_SEED = 1_000_000
"""Benchmarks and tests deal from lower seeds."""
LAMBDA = 0.6
EXPLORATION = 0.15
RIDGE = 60.0
KEPT_ROUNDS = 3

Sample = tuple[int, list[float], float]
"""A stage, the features' lead over the rivals' mean, and the points of lead that were to come."""


def play(weights: Weights, seed: int) -> list[Sample]:
    chance = Random(seed)
    names = ["A", "B", "C", "D"][: chance.choice([2, 2, 2, 2, 2, 2, 3, 4])]
    # Base games are four times as quick, and teach most of the weights.
    variant = chance.choices(VARIANTS, [4, 1, 1])[0]
    state = Game.new(names, variant, seed=seed, board=chance.choice([1, 2]))._state
    turns: list[tuple[State, float]] = []
    while state.phase != "over":
        if state.phase == "feed":
            advance(state, best_feeding(state))
            continue
        lines = best_lines(state, weights)
        line = chance.choice(lines[:8]) if chance.random() < EXPLORATION else lines[0]
        for move in line.moves:
            advance(state, move)
        if state.phase == "work":
            turns.append((as_seen(state), lines[0].lead - line.lead))
        advance(state, End())

    samples = []
    returns = [expected_lead(state, seat) for seat in range(len(names))]
    for seen, regret in reversed(turns):
        seat, town = seen.seat, town_of(seen)
        rows = np.array([[p.score, *features(seen, s, town)] for s, p in enumerate(seen.players)])
        lead = rows[seat] - np.delete(rows, seat, axis=0).mean(axis=0)
        samples.append((stage(seen), lead[1:].tolist(), returns[seat] - lead[0]))
        value = expected_lead(seen, seat, weights)
        # What an explored turn gave away is not the fault of the turn before it.
        returns[seat] = (1 - LAMBDA) * value + LAMBDA * returns[seat] + regret
    return samples


def fit(weights: Weights, samples: list[Sample]) -> Weights:
    fitted = []
    for each, old in enumerate(np.array(weights)):
        leads = np.array([lead for at, lead, _ in samples if at == each])
        errors = np.array([points for at, _, points in samples if at == each]) - leads @ old
        step = np.linalg.solve(leads.T @ leads + RIDGE * np.eye(len(NAMES)), leads.T @ errors)
        fitted.append((old + step).round(3).tolist())
    return fitted


def main(rounds: int = 8, games: int = 600, first_seed: int = FIRST_SEED) -> None:
    weights, kept = judgement.fitted_weights(), list[list[Sample]]()
    for number in range(rounds):
        seeds = range(first_seed + number * games, first_seed + (number + 1) * games)
        kept = [list(in_order(cores(), partial(play, weights), seeds, ahead=32)), *kept]
        weights = fit(weights, [sample for each in kept[:KEPT_ROUNDS] for sample in each])
        lines = (
            f"  {json.dumps(name)}: {json.dumps([weights[s][at] for s in range(STAGES)])}"
            for at, name in enumerate(NAMES)
        )
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        Path(judgement.__file__).with_name("weights.json").write_text(text)
        print(f"round {number + 1}: {len(kept[0]):,} turns", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
