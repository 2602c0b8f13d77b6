"""What a worker can expect on each cell, and what the buildings will earn their owners."""

from functools import lru_cache
from operator import mul
from typing import NamedTuple

from msgspec import Struct

from littletown.aggregate.position.box import Box, Effect
from littletown.aggregate.position.grid import AROUND, BIT, cells_in
from littletown.aggregate.position.state import Lot, State
from littletown.events.goods import NOTHING, Goods
from littletown.services.bots.expert.worth import COIN, CUBE, cube_scale, effect_worth, goods_worth

Use = tuple[Effect, int]
"""A building's effect and its owner."""
_STOCKS = (Goods(coins=1), Goods(2, 2, 1, 1, 3))
"""A poor stock and a good one, which stand for those of later rounds."""
_VISITS = (1.0, 0.9, 0.7, 0.5, 0.3, 0.2)
"""How often in a round a player goes to their best cell, their second best, and so on."""


class Haul(NamedTuple):
    """What one gathering brings. `goods` is the worth of `change`, and `paid` who got tolls."""

    points: int
    goods: float
    change: Goods
    paid: tuple[int, ...]


class Income(NamedTuple):
    """What gathering brings as a rule. `free` is the worth of what needs no coin and no stock."""

    points: float
    coins: float
    food: float
    materials: float
    free: float


class Spot(Struct, eq=False, gc=False):
    """What a cell reaches. More in stock than `needs` makes no difference there."""

    box: Box
    harvest: Goods
    uses: tuple[Use, ...]
    needs: Goods
    usual: tuple[float, ...] = ()
    """For each seat, what it can expect here in a later round."""
    incomes: tuple[Income, ...] = ()
    """The same, in its parts."""


class Town(Struct, eq=False, gc=False):
    """Cells are bits. Each list has an item for each seat."""

    spots: dict[int, Spot]
    ranked: list[list[int]]
    """The cells with no building, best first."""
    trades: tuple[Use, ...]
    """The buildings that ask for goods, best first."""
    income: list[Income]
    """For a whole round."""
    tolls: list[float]
    """The tolls that one rival pays in a round."""
    crowds: list[float]
    """The points that buildings score at the end of a round."""
    visits: list[float]
    traffic: dict[int, float]
    """How many workers a busy cell gets in a round."""

    def workers_around(self, cell: str) -> float:
        around = AROUND[cell]
        return sum([count for bit, count in self.traffic.items() if bit & around])


def town_of(state: State) -> Town:
    return _town(state.box, tuple(state.lots.items()))


def haul(spot: Spot, seat: int, stock: Goods) -> Haul:
    return _haul(spot, seat, stock.within(spot.needs) if spot.uses else NOTHING)


@lru_cache(maxsize=32768)
def _haul(spot: Spot, seat: int, stock: Goods) -> Haul:
    """An estimate: it buys nothing, and takes the supply to be full."""
    box, held, points, chosen = spot.box, stock + spot.harvest, 0, 0
    paid, waiting = list[int](), list(spot.uses)
    # What one building gives may pay for another that was passed over.
    for use in spot.uses * 2:
        if use in waiting:
            effect, owner = use
            toll = box.pack.toll if owner != seat else 0
            price = effect.pay + Goods(coins=toll) if toll else effect.pay
            if (
                held.covers(price)
                and held.cubes >= price.cubes + effect.pay_any
                and effect_worth(box, effect) > 1.5 * toll * COIN * cube_scale(box)
            ):
                waiting.remove(use)
                held, points = held - price + effect.gain, points + effect.vp
                chosen += effect.gain_any - effect.pay_any
                paid += [owner] * toll
    change = held - stock
    goods = goods_worth(box, change) + chosen * CUBE * cube_scale(box)
    return Haul(points, goods, change, tuple(paid))


@lru_cache(maxsize=8192)
def _spot(box: Box, harvest: Goods, uses: tuple[Use, ...]) -> Spot:
    needs = Goods(coins=box.pack.toll * len(uses))
    for effect, _ in uses:
        needs += effect.pay + Goods(1, 1, 1, 1) * effect.pay_any if effect.pay_any else effect.pay
    spot = Spot(box, harvest, uses, needs)
    for seat in range(box.seating.players):
        bare, poor, rich = [haul(spot, seat, stock) for stock in (NOTHING, *_STOCKS)]
        points, both = (poor.points + rich.points) / 2, poor.change + rich.change
        parts = both.coins / 2, both.food / 2, (both.wood + both.stone) / 2
        spot.usual += (points + (poor.goods + rich.goods) / 2,)
        spot.incomes += (Income(points, *parts, bare.points + bare.goods),)
    return spot


@lru_cache(maxsize=512)
def _town(box: Box, lots: tuple[tuple[str, Lot], ...]) -> Town:
    spots, trades = _laid_out(box, lots)
    seats = range(box.seating.players)
    tolls, crowds, visits = ([0.0] * len(seats) for _ in range(3))
    town = Town(spots, [], trades, [], tolls, crowds, visits, {})
    # At a larger table a good cell is more often taken.
    share, rivals = 2 / len(seats), len(seats) - 1
    for seat in seats:
        usual = {bit: spot.usual[seat] for bit, spot in spots.items()}
        ranked = sorted(usual, key=usual.__getitem__, reverse=True)
        for bit, often in zip(ranked, _VISITS, strict=False):
            town.traffic[bit] = min(town.traffic.get(bit, 0) + often * 0.7, 1)
            for owner in haul(spots[bit], seat, _STOCKS[1]).paid:
                town.tolls[owner] += often / rivals
        town.ranked.append(ranked)
        best = zip(*[spots[bit].incomes[seat] for bit in ranked[: len(_VISITS)]], strict=True)
        town.income.append(Income(*[sum(map(mul, part, _VISITS)) * share for part in best]))
    for cell, lot in lots:
        building = box.tiles[lot.tile].building
        if building.round_end:
            town.crowds[lot.owner] += town.workers_around(cell) * building.round_end.vp
        if building.visit:
            near = [(box.tiles[n.tile].effect, n.owner) for at, n in lots if BIT[at] & AROUND[cell]]
            harvest = box.harvest[cell] if building.visit == "everything" else NOTHING
            uses = tuple([(effect, owner) for effect, owner in near if effect])
            town.visits[lot.owner] += _spot(box, harvest, uses).usual[lot.owner]
    return town


def _laid_out(
    box: Box, lots: tuple[tuple[str, Lot], ...]
) -> tuple[dict[int, Spot], tuple[Use, ...]]:
    """The spots and trades, from those of the town before its last building."""
    if not lots:
        return {BIT[cell]: _spot(box, harvest, ()) for cell, harvest in box.harvest.items()}, ()
    before, (cell, lot) = _town(box, lots[:-1]), lots[-1]
    spots, trades, effect = dict(before.spots), before.trades, box.tiles[lot.tile].effect
    del spots[BIT[cell]]
    if effect:
        use = effect, lot.owner
        for near in cells_in(AROUND[cell]):
            if spot := spots.get(BIT[near]):
                spots[BIT[near]] = _spot(box, spot.harvest, (*spot.uses, use))
        if effect.pay:
            trades = tuple(sorted((*trades, use), key=lambda each: -effect_worth(box, each[0])))
    return spots, trades
