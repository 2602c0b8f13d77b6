"""Random playouts through the public `Game`, dealing included, beside two other engines."""

import random
from functools import partial

from benchmarks.baselines import catanatron_playouts, chess_playouts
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


def measure(quick: bool) -> list[Figure]:
    chance, scale = random.Random(1), 1 if quick else 10
    rate = rates(
        {
            "python-chess": partial(chess_playouts, 10 * scale, chance),
            "Catanatron": partial(catanatron_playouts, 2 * scale, chance),
            **{variant: partial(playouts, variant, 24 * scale, chance) for variant in VARIANTS},
        }
    )
    others = ("python-chess", "Catanatron")
    beside = ", ".join(f"{name} {rate[name]:,.0f}" for name in others)
    return [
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


if __name__ == "__main__":
    report(measure)
