"""Rough values in points of goods and effects. The fitted weights correct them."""

from functools import lru_cache

from littletown.aggregate.position.box import Box, Effect
from littletown.events.goods import Goods

CUBE = 1.4
COIN = 0.8
_BASE_POINTS_PER_CUBE = 1.9


@lru_cache(maxsize=64)
def cube_scale(box: Box) -> float:
    """What a resource buys in this pack's buildings, where the base game's is 1."""
    tiles = [tile for tile in box.tiles.values() if tile.cost.cubes and tile.building.vp]
    cubes = sum(tile.cost.cubes for tile in tiles)
    return sum(tile.building.vp for tile in tiles) / cubes / _BASE_POINTS_PER_CUBE if cubes else 1


def goods_worth(box: Box, goods: Goods) -> float:
    return cube_scale(box) * (goods.cubes * CUBE + goods.coins * COIN)


@lru_cache(maxsize=4096)
def effect_worth(box: Box, effect: Effect) -> float:
    """One use of a building or card, never below 0."""
    change = effect.gain - effect.pay + effect.discount
    # A player pays with what they can spare.
    cubes = change.cubes + effect.pay.cubes * 0.3 + effect.again * 1.5 - effect.pay_any * 0.7
    cubes += (effect.gain_any + effect.discount_any) * 1.2
    worth = effect.vp + cube_scale(box) * (cubes * CUBE + change.coins * COIN)
    return max(worth, 0) * (1 + (effect.times - 1) / 2)
