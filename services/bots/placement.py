"""Where a worker is best placed. Cells and buildings are rated apart, not each with each."""

from functools import lru_cache
from heapq import nlargest
from operator import itemgetter
from random import Random

from littletown.aggregate.position.box import Box, Effect, Tile
from littletown.aggregate.position.grid import AROUND, BESIDE, BIT, cells_in
from littletown.aggregate.position.state import Player, State, cards_beside
from littletown.aggregate.rules import RULES
from littletown.events.goods import NOTHING, Goods
from littletown.events.moves import Build, Gather, Move
from littletown.services.bots.prices import Prices

Rated = tuple[float, Move]

LATER_USE = 0.08
"""The share of a building's effect that its owner is taken to enjoy in each turn that is left."""
HOUSE = 0.15
"""What it costs, for each turn that is left, to have one house fewer for something better."""
TIE = 0.01

_rating = itemgetter(0)


def rated_placings(state: State, chance: Random, most: int) -> list[Rated]:
    """The best gathers and builds, best first. If there are several, both kinds are among them."""
    prices = Prices(state)
    builds = _builds(state, prices)
    cells = _cells(state, prices)
    worker, bonus = _gatherer(state.player, prices)
    if most == 1:
        best = max(cells.values())
        if builds and (build := max(builds, key=_rating))[0] > best + bonus:
            return [(build[0], _sited(state, build[1], chance))]
        cell = chance.choice([cell for cell, worth in cells.items() if worth > best - TIE])
        return [(best + bonus, Gather(cell, worker))]
    rated: list[Rated] = [
        (worth, _sited(state, build, chance))
        for worth, build in nlargest(most // 2, builds, key=_rating)
    ]
    rated += [
        (cells[cell] + bonus, Gather(cell, worker))
        for cell in nlargest(most - len(rated), cells, key=cells.__getitem__)
    ]
    return sorted(rated, key=_rating, reverse=True)


def _cells(state: State, prices: Prices) -> dict[str, float]:
    box, empty, stock = state.box, state.empty, state.player.stock
    cells: dict[str, float] = {}
    for harvest, mask in _harvests(box):
        if mask & empty:
            cells.update(dict.fromkeys(cells_in(mask & empty), prices.of(harvest)))
    for cell, lot in state.lots.items():
        effect = box.tiles[lot.tile].effect
        toll = 0 if lot.owner == state.seat else box.pack.toll
        if effect is None or stock.coins < effect.pay.coins + toll:
            continue
        worth = prices.of_effect(effect) - toll * prices.toll
        if worth > 0:
            paid = stock.covers(effect.pay)
            for near in cells_in(AROUND[cell] & empty):
                if paid or (stock + box.harvest[near]).covers(effect.pay):
                    cells[near] += worth
    return cells


@lru_cache(maxsize=64)
def _harvests(box: Box) -> tuple[tuple[Goods, int], ...]:
    masks: dict[Goods, int] = {}
    for cell, harvest in box.harvest.items():
        masks[harvest] = masks.get(harvest, 0) | BIT[cell]
    return tuple(masks.items())


def _gatherer(player: Player, prices: Prices) -> tuple[int, float]:
    """The worker with the best Gather card, and what that card adds."""
    if not player.row:
        return 0, 0.0
    best, bonus = player.free[0], 0.0
    for worker in player.free:
        for _, _, effect in cards_beside(player, worker, "gather"):
            worth = prices.any if effect.again else prices.of_effect(effect)
            if worth > bonus:
                best, bonus = worker, worth
    return best, bonus


def _builds(state: State, prices: Prices) -> list[tuple[float, Build]]:
    """The best way to build each tile, on no cell yet."""
    box, player = state.box, state.player
    coins = box.pack.resource_price * prices.coin
    best: dict[str, tuple[float, Build]] = {}
    for make, by, offers, _ in RULES[state.rules].list_builds(state, ()):
        card = _named_effect(player, by[1], by[2])
        extra = card.vp + prices.of(card.gain) if card else 0.0
        for offer in offers:
            id, less, buy = offer
            tile = box.tiles[id]
            cost = tile.cost.beyond(card.discount) - less if card else tile.cost
            worth = _tile(state, prices, tile) + extra + prices.of(buy - cost)
            if buy != NOTHING:
                worth -= buy.cubes * coins
            if id not in best or worth > best[id][0]:
                build = make(by, offer, "")
                assert isinstance(build, Build)
                best[id] = worth, build
    return list(best.values())


def _named_effect(player: Player, card: int, option: int) -> Effect | None:
    artisan = player.row[card - 1] if card else None
    return artisan.effects[max(option, 1) - 1] if artisan else None


def _tile(state: State, prices: Prices, tile: Tile) -> float:
    building, rounds = tile.building, state.box.pack.rounds - state.round + 1
    worth = building.vp - HOUSE * prices.turns
    if tile.effect:
        worth += max(prices.of_effect(tile.effect), 0) * prices.turns * LATER_USE
    if building.round_end:
        worth += building.round_end.vp * rounds * 2
    if building.game_end:
        crowd = 5 if building.game_end.per == "adjacent_empty_cell" else len(state.player.tiles) / 2
        worth += building.game_end.vp * crowd
    return worth + (2 * rounds if building.visit else 0)


def _sited(state: State, build: Build, chance: Random) -> Build:
    """Beside the player's other buildings, where one worker reaches several, on poor ground."""
    own, empty, harvest = state.player.built, state.empty, state.box.harvest
    bonus = state.box.tiles[build.tile].building.game_end
    lonely = bonus is not None and bonus.per == "adjacent_empty_cell"
    others = state.built & ~own
    rich = _rich(state.box) & empty

    def appeal(cell: str) -> float:
        around = AROUND[cell]
        if lonely:
            return (around & empty).bit_count() - (around & rich).bit_count() / 2
        company = (around & own).bit_count() + (BESIDE[cell] & own).bit_count() / 4
        company -= (around & others).bit_count() / 2
        return company + (around & rich).bit_count() / 2 - harvest[cell].cubes / 2

    appeals = {cell: appeal(cell) for cell in cells_in(empty)}
    best = max(appeals.values())
    cell = chance.choice([cell for cell, worth in appeals.items() if worth == best])
    return Build(build.tile, cell, build.worker, build.card, build.option, build.less, build.buy)


@lru_cache(maxsize=64)
def _rich(box: Box) -> int:
    """The cells that workers like to gather on."""
    return sum(mask for harvest, mask in _harvests(box) if harvest.cubes > 1)
