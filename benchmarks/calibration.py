"""Games of every kind between bots, and how far a review's chances and losses come true."""

import sys
from collections.abc import Iterable
from random import Random
from statistics import fmean
from typing import NamedTuple

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import set_up
from littletown.events.records import VARIANTS
from littletown.services.analysis.review.estimates import Gap, gap
from littletown.services.analysis.review.playouts import endings
from littletown.services.analysis.review.reviewer import Options, Reviewer
from littletown.services.analysis.review.turns import Moves, SeenTurn
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.match import play_table

NAMES = ["Red", "Blue", "Green", "Gold"]
BOTS = ("greedy", "greedy", "greedy", "search", "search", "expert")
"""The slower a bot is, the fewer seats it gets."""
PLAYOUTS = 4
"""For each chance. The default of 32 would only take longer over much the same figures."""


class Forecast(NamedTuple):
    """One player's chances through a game, and their share of its win."""

    chances: list[float]
    win: float


class Fifth(NamedTuple):
    turns: int
    rated: float
    won: float


def bots_game(series: str, number: int) -> Log:
    """Any variant, board and size of table. Half of the tables have one bot in every seat."""
    chance = Random(f"{series}:{number}")
    variant, players = VARIANTS[number % 3], NAMES[: chance.choice([2, 2, 3, 4])]
    specs = chance.choices(BOTS, k=len(players))
    specs = specs[:1] * len(players) if number % 2 else specs
    pack = default_pack(variant)
    setup = set_up(pack, players, variant, board=chance.choice([1, 2]))
    log = Log.create("0" * 12, setup, pack, "0" * 64, seed=chance.getrandbits(32))
    bots = [built_in(spec, pack, chance.getrandbits(32)) for spec in specs]
    for move in play_table(log.table.copy(), bots):
        assert not isinstance(move, tuple), move
        log.play(move)
    return log


def played_out(turn: SeenTurn, better: Moves, pack: Pack, count: int) -> Gap:
    """What a turn costs in final scores, with other luck than a review's of the default seed."""
    ways = (turn.played, better)
    return gap(
        *(endings(turn, way, pack, horizon=sys.maxsize, count=count, seed=1) for way in ways)
    )


def forecasts(log: Log) -> list[Forecast]:
    reviewer, end = Reviewer(log, Options(playouts=PLAYOUTS), released=True), log.table.state
    assert end
    rated = [(turn.player, reviewer.chance(at)) for at, turn in reviewer.turns.items()]
    return [
        Forecast(
            [each.chance for name, each in rated if each and name == player.name],
            (place == 1) / end.places.count(1),
        )
        for player, place in zip(end.players, end.places, strict=True)
    ]


def fifths(seats: Iterable[Forecast]) -> list[Fifth]:
    """For each fifth of the range that any chance fell in."""
    bins: list[list[tuple[float, float]]] = [[] for _ in range(5)]
    for chances, win in seats:
        for chance in chances:
            bins[min(int(5 * chance), 4)].append((chance, win))
    return [Fifth(len(each), *map(fmean, zip(*each, strict=True))) for each in bins if each]


def widest_swing(chances: list[float], turns: int = 5) -> float:
    windows = (chances[start : start + turns + 1] for start in range(len(chances)))
    return max(max(window) - min(window) for window in windows)
