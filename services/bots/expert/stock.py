"""What a stock is good for: meals, buildings from the market, and trades in the town."""

from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from littletown.aggregate.position.box import Box, Tile
from littletown.aggregate.position.state import State
from littletown.events.goods import Goods
from littletown.services.bots.expert.town import Town, Use
from littletown.services.bots.expert.worth import COIN, CUBE, cube_scale, effect_worth

STOCK_NAMES = (
    *("first building", "second building", "later buildings", "building paid for"),
    *("wood for buildings", "stone for buildings", "wood to 3", "stone to 3", "spare materials"),
    *("first trades", "later trades"),
    *("coins to 1", "coins to 3", "coins to 6", "coins", "points for coins", "wheat"),
    *("hunger with no worker", "hunger with 1", "hunger with 2", "hunger with more"),
    *("hunger out of reach", "next meal", "spare food", "houses", "last houses"),
)
_BUILDS_PLANNED = 3
_TURN = 2.0
"""The points that a building must bring to be worth a turn, in the base pack."""


class Offer(NamedTuple):
    """A building in the market. `other` is what it costs beside wood and stone, in cubes."""

    worth: float
    wood: int
    stone: int
    other: float


class Market(Struct, eq=False, gc=False):
    """What one player could still build. `worths` is by tile, with all that it would earn."""

    worths: dict[str, float]
    offers: list[Offer]
    cube: float
    houses: int
    turns: int


class Outlook(Struct, eq=False, gc=False):
    """All that a stock's worth depends on. A trade is a price, with its toll, and a worth."""

    box: Box
    market: Market
    trades: list[tuple[Goods, float]]
    free: int
    rounds: int


def outlook_of(state: State, seat: int, town: Town) -> Outlook:
    player, rounds = state.players[seat], state.box.pack.rounds - state.round
    situation = player.hand, len(player.tiles), len(player.free), rounds
    return _outlook(state.box, tuple(state.market), town.trades, seat, *situation)


@lru_cache(maxsize=1024)
def _outlook(
    box: Box,
    tiles: tuple[str, ...],
    uses: tuple[Use, ...],
    seat: int,
    hand: tuple[str, ...],
    built: int,
    free: int,
    rounds: int,
) -> Outlook:
    turns, trades = free + rounds * box.seating.workers, []
    for effect, owner in uses:
        toll = box.pack.toll if owner != seat else 0
        worth = effect_worth(box, effect) - 1.5 * toll * COIN * cube_scale(box)
        if worth > 0:
            trades.append((effect.pay, worth))
    worths = {id: _tile_worth(box, id, hand, built, turns) for id in tiles}
    cube, houses = CUBE * cube_scale(box), min(box.seating.houses - built, turns)
    offers = [_offer(box, box.tiles[id], worth) for id, worth in worths.items()]
    return Outlook(box, Market(worths, offers, cube, houses, turns), trades, free, rounds)


def _offer(box: Box, tile: Tile, worth: float) -> Offer:
    cost = tile.cost
    return Offer(worth - _TURN * cube_scale(box), cost.wood, cost.stone, cost.food + cost.coins / 2)


@lru_cache(maxsize=16384)
def _tile_worth(box: Box, id: str, hand: tuple[str, ...], built: int, turns: int) -> float:
    tile, rounds = box.tiles[id], turns / box.seating.workers
    building, worth = tile.building, float(tile.building.vp)
    if tile.effect:
        worth += effect_worth(box, tile.effect) * rounds * (0.15 if tile.effect.pay else 0.3)
    if building.round_end:
        worth += building.round_end.vp * (rounds + 0.5) * 2
    if building.game_end:
        near = {"adjacent_empty_cell": 6, "adjacent_own_building": min(built + rounds, 7) * 0.55}
        worth += building.game_end.vp * near.get(building.game_end.per, 3)
    if building.visit:
        worth += (rounds + 0.5) * 3
    for objective in map(box.objectives.__getitem__, hand):
        if objective.tag in building.tags:
            worth += objective.vp / (objective.at_least or 1)
    return worth


@lru_cache(maxsize=8192)
def stock_features(outlook: Outlook, stock: Goods) -> tuple[float, ...]:
    """One for each of `STOCK_NAMES`."""
    box, free, market = outlook.box, outlook.free, outlook.market
    pack, workers, turns = box.pack, box.seating.workers, market.turns
    usable = cube_scale(box) * min(turns, 4) / 4
    short, coins = max(workers - stock.food, 0), stock.coins
    spare = max(stock.food - workers, 0)
    if not free:
        # Only feeding is left in this round.
        bought = min(short, coins // pack.resource_price)
        short, coins = short - bought, coins - bought * pack.resource_price
    hunger = [0.0] * 4
    hunger[min(free, 3)] = short * pack.hunger_penalty
    *plan, wood, stone = _building_plan(market, stock.wood, stock.stone)
    material = usable if market.houses else 0
    # Workers who are still at home can fetch a part of the meal.
    edible = spare + min(free, stock.food - spare)
    left = Goods(wood, stone, min(stock.fish, edible), min(stock.wheat, edible), coins)
    meal = min(spare, workers) if outlook.rounds else 0
    return (
        *plan,
        (stock.wood - wood) * usable,
        (stock.stone - stone) * usable,
        min(stock.wood, 3) * material,
        min(stock.stone, 3) * material,
        min(wood + stone, 6) * usable,
        *_trades(outlook.trades, left, min((turns + 1) // 2, 4)),
        min(coins, 1) * usable,
        min(coins, 3) * usable,
        min(coins, 6) * usable,
        coins / pack.coins_per_point if turns else 0,
        0 if turns else coins // pack.coins_per_point,
        min(left.wheat, 2) * usable,
        *hunger,
        max(short - 1.5 * free - coins // pack.resource_price, 0)
        * pack.hunger_penalty
        * bool(free),
        meal * pack.hunger_penalty,
        min(spare - meal, workers) * usable,
        market.houses * usable,
        min(market.houses, 2) * usable,
    )


@lru_cache(maxsize=4096)
def _building_plan(
    market: Market, wood: int, stone: int
) -> tuple[float, float, float, float, int, int]:
    """The gains from the next buildings, the best that is paid for, and the materials left over."""
    gains, offers, turns, paid_for = [0.0] * _BUILDS_PLANNED, list(market.offers), market.turns, 0.0
    for step in range(min(market.houses, _BUILDS_PLANNED)):
        best, lacked = None, 0.0
        for offer in offers:
            worth, needs_wood, needs_stone, lacking = offer
            if needs_wood > wood:
                lacking += needs_wood - wood
            if needs_stone > stone:
                lacking += needs_stone - stone
            if not lacking and not step and worth > paid_for:
                paid_for = worth
            worth -= lacking * market.cube
            # A turn of gathering brings about two of the cubes that are lacking.
            if worth > gains[step] and lacking <= 2 * (turns - 1):
                gains[step], best, lacked = worth, offer, lacking
        if best is None:
            break
        offers.remove(best)
        wood, stone = max(wood - best.wood, 0), max(stone - best.stone, 0)
        turns -= 1 + round(lacked / 2 + 0.1)
    return gains[0], gains[1], gains[2], paid_for, wood, stone


def _trades(trades: list[tuple[Goods, float]], stock: Goods, most: int) -> tuple[float, float]:
    """What the stock gets from using each building once, and then up to `most` times in all."""
    first = later = 0.0
    for price, worth in trades:
        for time in range(most):
            if not stock.covers(price):
                break
            stock -= price
            first, later = (first, later + worth) if time else (first + worth, later)
    return first, later
