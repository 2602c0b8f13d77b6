"""Where a worker is best placed. Cells and buildings are rated apart, not each with each."""

from functools import lru_cache
from heapq import nlargest
from math import inf
from operator import itemgetter
from random import Random

from littletown.aggregate.packs.model import Building, Pack
from littletown.aggregate.position.box import Effect, effect_of
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import Player, State
from littletown.aggregate.rules import RULES
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Build, Gather, Move
from littletown.services.bots.ground import Ground, best_sites, ground_of
from littletown.services.bots.prices import (
    MATERIAL,
    STORED_FOOD,
    PriceList,
    prices_for,
    toll_price,
    turns_left,
)

Rated = tuple[float, Move]
_Plan = tuple[float, str, tuple[int, int, int], Goods, Goods]
"""A build on no cell yet: its rating, tile, (worker, card, option), `less` and `buy`."""

LATER_USE = 0.08
"""The share of a building's effect that its owner is taken to enjoy in each turn that is left."""
HOUSE = 0.15
"""What it costs, for each turn that is left, to have one house fewer for something better."""
TIE = 0.01

_TAKEN = -inf
_rating = itemgetter(0)


def best_placing(state: State, chance: Random) -> Rated:
    prices = prices_for(state)
    ground, player = ground_of(state.box), state.players[state.seat]
    worths = _worths(state, prices, ground)
    worker, bonus = _gatherer(player, prices) if player.row else (0, 0.0)
    best = max(worths)
    if (tiles := _hopeful(state, prices, best + bonus)) and (plans := _plans(state, prices, tiles)):
        plan = max(plans, key=_rating)
        if plan[0] > best + bonus:
            return plan[0], _sited(state, plan, chance)
    least = best - TIE
    at = chance.choice([at for at in range(len(worths)) if worths[at] > least])
    return best + bonus, Gather(ground.cells[at], worker)


def rated_placings(state: State, chance: Random, most: int) -> list[Rated]:
    """The best gathers and builds, best first. If there are several, both kinds are among them."""
    if most == 1:
        return [best_placing(state, chance)]
    prices, ground = prices_for(state), ground_of(state.box)
    worths = zip(ground.cells, _worths(state, prices, ground), strict=True)
    cells = {cell: worth for cell, worth in worths if worth > _TAKEN}
    worker, bonus = _gatherer(state.player, prices) if state.player.row else (0, 0.0)
    plans = _plans(state, prices, _hopeful(state, prices, -inf))
    rated: list[Rated] = [
        (plan[0], _sited(state, plan, chance)) for plan in nlargest(most // 2, plans, key=_rating)
    ]
    rated += [
        (cells[cell] + bonus, Gather(cell, worker))
        for cell in nlargest(most - len(rated), cells, key=cells.__getitem__)
    ]
    return sorted(rated, key=_rating, reverse=True)


def _worths(state: State, prices: PriceList, ground: Ground) -> list[float]:
    """What gathering on each of the ground's cells is worth, or `_TAKEN`."""
    box, seat, stock = state.box, state.seat, state.players[state.seat].stock
    hunger = (prices.meal, prices.short) if prices.short > 0 else (0.0, 0)
    worths = _bare_worths(ground, prices.wood, prices.stone, prices.food, hunger).copy()
    number, toll, after_toll = ground.number, toll_price(state, prices), stock.coins - box.pack.toll
    for cell in cells_in(box.grass ^ state.empty):
        worths[number[cell]] = _TAKEN
    for cell, lot in state.lots.items():
        own = lot.owner == seat
        if (own or after_toll >= 0) and (effect := box.tiles[lot.tile].effect) is not None:
            worth, pay = prices.of_effect[effect] - (0.0 if own else toll), effect.pay
            if worth > 0 and pay.coins <= (stock.coins if own else after_toll):
                if pay == NOTHING or stock.covers(pay):
                    reach = ground.around[cell]
                else:
                    reach = _that_yield(ground, cell, pay.beyond(stock))
                for near in reach:
                    worths[near] += worth
    return worths


@lru_cache(maxsize=2048)
def _bare_worths(
    ground: Ground, wood: float, stone: float, food: float, hunger: tuple[float, int]
) -> list[float]:
    """What the terrain alone is worth from each cell."""
    prices = PriceList(wood, stone, food, *hunger, coin=0.0)
    return [prices.of(harvest) for harvest in ground.harvests]


@lru_cache(maxsize=8192)
def _that_yield(ground: Ground, around: str, least: Goods) -> list[int]:
    return [near for near in ground.around[around] if ground.harvests[near].covers(least)]


def _gatherer(player: Player, prices: PriceList) -> tuple[int, float]:
    """The worker with the best Gather card, and what that card adds."""
    free = player.free
    best, bonus = free[0], 0.0
    for before, artisan in enumerate(player.row):
        if artisan and artisan.card.kind == "gather" and (before in free or before + 1 in free):
            for effect in artisan.effects:
                worth = prices.any if effect.again else prices.of_effect[effect]
                if worth > bonus:
                    best, bonus = before if before in free else before + 1, worth
    return best, bonus


def _plans(state: State, prices: PriceList, standings: dict[str, float]) -> list[_Plan]:
    """The best way to build each of these tiles."""
    box, player = state.box, state.players[state.seat]
    coins = box.pack.resource_price * prices.coin
    best: dict[str, _Plan] = {}
    tried = []
    for _, by, offers, _ in RULES[state.rules].list_builds(state, ()):
        # A later worker with the same card, or likewise with none, can do no better.
        if by[1:] in tried:
            continue
        tried.append(by[1:])
        artisan = player.row[by[1] - 1] if by[1] else None
        card = artisan.effects[(by[2] or 1) - 1] if artisan else None
        extra = card.vp + prices.of(card.gain) if card else 0.0
        for id, less, buy in offers:
            if id in standings:
                change, bought = _outlay(box.tiles[id].cost, card, less, buy)
                worth = standings[id] + extra + prices.of(change) - bought * coins
                if id not in best or worth > best[id][0]:
                    best[id] = worth, id, by, less, buy
    return list(best.values())


@lru_cache(maxsize=16384)
def _outlay(cost: Goods, card: Effect | None, less: Goods, buy: Goods) -> tuple[Goods, int]:
    """The change in the stock but for the coins that buy, and how many cubes are bought."""
    return buy - (cost.beyond(card.discount) - less if card else cost), buy.cubes


def _standing(building: Building, use: float, turns: int, rounds: int, built: int) -> float:
    """What it is worth to own a building, whose effect is worth `use`."""
    worth = building.vp - HOUSE * turns
    if use > 0:
        worth += use * turns * LATER_USE
    if building.round_end:
        worth += building.round_end.vp * rounds * 2
    if bonus := building.game_end:
        worth += bonus.vp * (5 if bonus.per == "adjacent_empty_cell" else built / 2)
    return worth + 2 * rounds if building.visit else worth


def _hopeful(state: State, prices: PriceList, least: float) -> dict[str, float]:
    """What it is worth to own each tile, but for those that surely can't be rated over `least`."""
    box, player = state.box, state.players[state.seat]
    standings: dict[str, float] = {}
    if len(player.tiles) >= box.seating.houses:
        return standings
    bonus, discount = _best_help(player, prices) if player.row else (0.0, 0)
    turns, rounds = turns_left(state), box.pack.rounds - state.round + 1
    ceilings = _ceilings(box.pack, prices.wood, prices.stone, prices.coin, turns, rounds)
    least -= bonus + TIE
    market, stock = state.market, player.stock
    for id in _within_reach(box.pack, stock.wood, stock.stone, stock.coins, discount):
        if id in market and ceilings[id][0] > least:
            tile = box.tiles[id]
            use = prices.of_effect[tile.effect] if tile.effect else 0.0
            standing = _standing(tile.building, use, turns, rounds, len(player.tiles))
            if standing - ceilings[id][1] > least:
                standings[id] = standing
    return standings


@lru_cache(maxsize=8192)
def _within_reach(pack: Pack, wood: int, stone: int, coins: int, discount: int) -> list[str]:
    """The buildings that a player may be able to pay for. The rules have the last word."""
    spare = coins + discount * pack.resource_price
    return [
        each.id
        for each in pack.buildings
        if (max(each.cost.wood - wood, 0) + max(each.cost.stone - stone, 0)) * pack.resource_price
        <= spare - each.cost.coins
    ]


def _best_help(player: Player, prices: PriceList) -> tuple[float, int]:
    """The most that a Build card can add to a rating, and the most cubes that one takes off."""
    bonus, discount, free = 0.0, 0, player.free
    for before, artisan in enumerate(player.row):
        if artisan and artisan.card.kind == "build" and (before in free or before + 1 in free):
            for card in artisan.effects:
                cubes = card.discount.cubes + card.discount_any
                bonus = max(bonus, card.vp + prices.of(card.gain) + cubes * MATERIAL)
                discount = max(discount, cubes)
    return bonus, discount


@lru_cache(maxsize=2048)
def _ceilings(
    pack: Pack, wood: float, stone: float, coin: float, turns: int, rounds: int
) -> dict[str, tuple[float, float]]:
    """The most that each tile can be rated without a card, and the least that it costs."""
    buying, meal = pack.resource_price * coin, max(pack.hunger_penalty, STORED_FOOD)
    lean = PriceList(min(wood, buying), min(stone, buying), 0.0, 0.0, 0, coin)
    fat = PriceList(wood, stone, meal, meal, 0, coin)
    ceilings, houses = {}, max(size.houses for size in pack.seating)
    for building in pack.buildings:
        use, price = 0.0, lean.of(building.cost.goods)
        if building.effect:
            effect = effect_of(building.effect)
            use = effect.vp + fat.of(effect.gain) + effect.gain_any * fat.any - lean.of(effect.pay)
        ceilings[building.id] = _standing(building, use, turns, rounds, houses) - price, price
    return ceilings


def _sited(state: State, plan: _Plan, chance: Random) -> Build:
    _, tile, by, less, buy = plan
    return Build(tile, chance.choice(best_sites(state, tile)), *by, less, buy)
