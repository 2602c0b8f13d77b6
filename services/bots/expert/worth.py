"""Rough values in points of goods, effects and cells, from which the features are made."""

from functools import lru_cache
from typing import NamedTuple

from littletown.aggregate.position.box import Box, Effect
from littletown.aggregate.position.grid import AROUND, BIT, cells_in
from littletown.aggregate.position.state import Lot
from littletown.events.goods import Goods

CUBE = 1.4
COIN = 0.8
PAYABLE = 0.6
"""How often a player is taken to have what an effect asks for."""
_BASE_POINTS_PER_CUBE = 1.9
_BUSY_SHARE = 0.4
"""The share of a round's workers that go to the best cells. As many again go to the next best."""


class Town(NamedTuple):
    """What the buildings on the board are worth. Each list has an item for each seat."""

    cells: list[tuple[float, int]]
    """What gathering gives, with the cell's bit, best first."""
    tolls: list[float]
    """The uses that a seat's buildings can expect in a round."""
    crowds: list[float]
    """The points that its buildings can expect at the end of a round."""
    visits: list[float]
    trades: list[tuple[Goods, float, int, int]]
    """Each building that asks for goods: its price, its worth, its owner and the cells around."""
    gifts: list[tuple[float, int, int]]
    """Each other building with an effect: its worth, its owner and the cells around."""


@lru_cache(maxsize=64)
def cube_scale(box: Box) -> float:
    """What a resource buys in this pack's buildings, where the base game's is 1."""
    tiles = [tile for tile in box.tiles.values() if tile.cost.cubes and tile.building.vp]
    cubes = sum(tile.cost.cubes for tile in tiles)
    return sum(tile.building.vp for tile in tiles) / cubes / _BASE_POINTS_PER_CUBE if cubes else 1


@lru_cache(maxsize=4096)
def effect_worth(box: Box, effect: Effect) -> float:
    """One use of a building or card, never below 0."""
    change = effect.gain - effect.pay + effect.discount
    # A player pays with what they can spare.
    cubes = change.cubes + effect.pay.cubes * 0.3 + effect.again * 1.5 - effect.pay_any * 0.7
    cubes += (effect.gain_any + effect.discount_any) * 1.2
    worth = effect.vp + cube_scale(box) * (cubes * CUBE + change.coins * COIN)
    return max(worth, 0) * (1 + (effect.times - 1) / 2)


@lru_cache(maxsize=512)
def town_worth(box: Box, lots: tuple[tuple[str, Lot], ...]) -> Town:
    cube, seats = CUBE * cube_scale(box), box.seating.players
    cells = {cell: cube * harvest.cubes for cell, harvest in box.harvest.items()}
    uses: dict[str, float] = {}
    trades, gifts = [], []
    for cell, lot in lots:
        del cells[cell]
        if (effect := box.tiles[lot.tile].effect) and (worth := effect_worth(box, effect)):
            if effect.pay or effect.pay_any:
                trades.append((effect.pay, worth, lot.owner, AROUND[cell]))
                worth *= PAYABLE
            else:
                gifts.append((worth, lot.owner, AROUND[cell]))
            uses[cell] = worth
    for cell, worth in uses.items():
        for near in _neighbours(cell):
            if near in cells:
                cells[near] += worth
    ranked = sorted([(worth, BIT[cell]) for cell, worth in cells.items()], reverse=True)
    count = round(box.seating.workers * seats * _BUSY_SHARE)
    best = sum([bit for _, bit in ranked[:count]])
    good = sum([bit for _, bit in ranked[: 2 * count]])

    town = Town(ranked, [0.0] * seats, [0.0] * seats, [0.0] * seats, trades, gifts)
    for cell, lot in lots:
        around, building = AROUND[cell], box.tiles[lot.tile].building
        workers = ((around & best).bit_count() + (around & good).bit_count()) / 2
        if cell in uses:
            town.tolls[lot.owner] += workers * min(uses[cell] / cube / 1.5, 1)
        if building.round_end:
            town.crowds[lot.owner] += workers * building.round_end.vp
        if building.visit:
            town.visits[lot.owner] += sum(uses.get(near, 0) for near in _neighbours(cell))
    return town


@lru_cache(maxsize=len(BIT))
def _neighbours(cell: str) -> tuple[str, ...]:
    return cells_in(AROUND[cell])
