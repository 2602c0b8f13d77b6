"""What counts in a player's position, as numbers. It reads the hand, so clear a secret one."""

from functools import lru_cache

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import AROUND, BIT
from littletown.aggregate.position.state import Artisan, State
from littletown.aggregate.rules import RULES
from littletown.events.facts import Scored
from littletown.events.goods import Goods
from littletown.services.bots.expert.worth import COIN, CUBE, Town, cube_scale, effect_worth

NAMES = (
    *("wood to 2", "wood to 4", "wood to 8", "stone to 2", "stone to 4", "stone to 8"),
    *("materials with no house", "coins to 1", "coins to 3", "coins to 6", "coins", "wheat"),
    *("hunger with no worker", "hunger with 1", "hunger with 2", "hunger with more"),
    *("hunger out of reach", "food that coins buy", "spare food", "houses", "free workers"),
    *("tolls later", "tolls now", "crowds", "visits", "best cell", "second cell"),
    *(
        "best trade",
        "trades",
        "repeated trades",
        "best building",
        "near building",
        "final bonus",
        "room for bonus",
    ),
    *("objectives", "progress", "progress squared"),
    *("gather cards later", "gather cards now", "build cards", "levels", "cards"),
    "has just moved",
)
STAGES = 3
"""There are weights for the last round, the one before it, and all earlier ones."""
_TOLL = 1.5 * COIN
"""A toll is a coin lost, and one that a rival gains."""
_CELLS_TRIED = 7


def stage(state: State) -> int:
    return min(state.box.pack.rounds - state.round, STAGES - 1)


def features(state: State, seat: int, town: Town) -> tuple[float, ...]:
    """One for each of `NAMES`, after a turn or a visit. The score is not among them."""
    box, player = state.box, state.players[seat]
    free, rounds = len(player.free), box.pack.rounds - state.round
    turns = free + rounds * box.seating.workers
    houses = min(box.seating.houses - len(player.tiles), turns)
    later = rounds + free / box.seating.workers
    return (
        *_stock(box, player.stock, free, min(turns, 4), houses, rounds > 0),
        town.tolls[seat] * rounds * box.pack.toll,
        town.tolls[seat] * free / box.seating.workers * box.pack.toll,
        town.crowds[seat] * (rounds + 1),
        town.visits[seat] * (rounds + 1),
        *_cells(state, seat, town, min(turns, 2)),
        *(_trades(state, seat, town, min(turns, 4), rounds > 0) if turns else (0, 0, 0)),
        *(_buildings(box, tuple(state.market), player.stock) if houses else (0, 0)),
        *_bonuses(state, seat, houses),
        *_objectives(state, seat, min(later, 1)),
        *_cards(box, player.row, player.free, rounds, min(houses, turns / 3)),
        seat == state.seat,
    )


@lru_cache(maxsize=16384)
def _stock(
    box: Box, stock: Goods, free: int, turns: int, houses: int, has_rounds: bool
) -> tuple[float, ...]:
    pack, workers = box.pack, box.seating.workers
    usable = cube_scale(box) * turns / 4
    material = usable if houses else 0
    short = max(workers - stock.food, 0)
    hunger = [0.0] * 4
    hunger[min(free, 3)] = short * pack.hunger_penalty
    return (
        *[min(count, most) * material for count in (stock.wood, stock.stone) for most in (2, 4, 8)],
        min(stock.wood + stock.stone, 6) * (usable - material),
        *[min(stock.coins, most) * usable for most in (1, 3, 6)],
        stock.coins / pack.coins_per_point,
        min(stock.wheat, 2) * usable,
        *hunger,
        max(short - 1.5 * free, 0) * pack.hunger_penalty if free else 0,
        min(short, stock.coins // pack.resource_price) * pack.hunger_penalty / (1 + free),
        min(max(stock.food - workers, 0), workers)
        * (pack.hunger_penalty if has_rounds else usable),
        houses,
        free,
    )


def _cells(state: State, seat: int, town: Town, turns: int) -> list[float]:
    """What the two best cells would give this player, with their stock and after tolls."""
    if not turns:
        return [0, 0]
    box, player = state.box, state.players[seat]
    stock, toll, cube = player.stock, box.pack.toll, CUBE * cube_scale(box)
    usable = [
        (worth - (owner != seat) * toll * _TOLL, around)
        for worth, owner, around in town.gifts
        if owner == seat or stock.coins >= toll
    ]
    usable += [
        (worth - (owner != seat) * toll * _TOLL, around)
        for price, worth, owner, around in town.trades
        if stock.covers(price) and stock.coins >= price.coins + (owner != seat) * toll
    ]
    empty, found = state.empty if player.free else -1, [0.0, 0.0]
    for _, bit in town.cells:
        if bit & empty:
            total = cube * _harvests(box)[bit]
            for worth, around in usable:
                if bit & around and worth > 0:
                    total += worth
            found.append(total)
            if len(found) > _CELLS_TRIED + 1:
                break
    found.sort()
    return [found[-1], found[-2] if turns > 1 else 0]


@lru_cache(maxsize=64)
def _harvests(box: Box) -> dict[int, int]:
    return {BIT[cell]: harvest.cubes for cell, harvest in box.harvest.items()}


def _trades(
    state: State, seat: int, town: Town, turns: int, has_rounds: bool
) -> tuple[float, float, float]:
    """What the stock could get from buildings that ask for goods: once, and in `turns` turns."""
    stock, toll = state.players[seat].stock, state.box.pack.toll
    best = total = repeated = 0.0
    for price, worth, owner, around in town.trades:
        coins = price.coins + (owner != seat) * toll
        if (has_rounds or around & state.empty) and stock.coins >= coins and stock.covers(price):
            worth -= (owner != seat) * toll * _TOLL
            best, total = max(best, worth), total + max(worth, 0)
            repeated = max(repeated, worth * _times(price, stock, turns))
    return best, total, repeated


@lru_cache(maxsize=16384)
def _times(price: Goods, stock: Goods, most: int) -> int:
    return next(times for times in range(most, 0, -1) if stock.covers(price * times))


@lru_cache(maxsize=16384)
def _buildings(box: Box, market: tuple[str, ...], stock: Goods) -> tuple[float, float]:
    """The points of the best building that the stock pays for, and of one that it nearly does."""
    best = near = 0.0
    for tile in map(box.tiles.__getitem__, market):
        missing = tile.cost.beyond(stock)
        lacking = missing.cubes + missing.coins / 2
        points = tile.building.vp + (3 * tile.building.game_end.vp if tile.building.game_end else 0)
        if not lacking:
            best = max(best, points)
        near = max(near, points / (1 + lacking / 2))
    return best, near


def _bonuses(state: State, seat: int, houses: int) -> tuple[float, float]:
    """What would score if the game ended now, coins aside, and how much that could still grow."""
    box, player, rules = state.box, state.players[seat], RULES[state.rules]
    room, scores = 0.0, any(artisan and artisan.card.game_end for artisan in player.row)
    if not scores and _scoring_tiles(box).isdisjoint(player.tiles):
        return 0, 0
    for cell, lot in state.lots.items():
        bonus = box.tiles[lot.tile].building.game_end
        if lot.owner == seat and bonus and bonus.per == "adjacent_own_building":
            room += bonus.vp * min(houses, (AROUND[cell] & box.grass & ~state.built).bit_count())
    facts = [fact for fact in rules.final_scores(state) if isinstance(fact, Scored)]
    return sum(fact.points for fact in facts if fact.seat == seat and fact.why != "coins"), room


@lru_cache(maxsize=64)
def _scoring_tiles(box: Box) -> frozenset[str]:
    return frozenset(id for id, tile in box.tiles.items() if tile.building.game_end)


def _objectives(state: State, seat: int, time: float) -> tuple[float, float, float]:
    total = progress = squared = 0.0
    for id in state.players[seat].hand:
        objective = state.box.objectives[id]
        total += objective.vp
        if objective.at_least and not objective.measure.startswith("turn_"):
            # `buildings_over_workers` starts below 0.
            start = state.box.seating.workers * (objective.measure == "buildings_over_workers")
            value = RULES[state.rules].measure(state, seat, objective)
            share = (value + start) / (objective.at_least + start)
            progress, squared = progress + objective.vp * share, squared + objective.vp * share**2
    return total * time, progress * time, squared * time


def _cards(
    box: Box, row: tuple[Artisan | None, ...], free: tuple[int, ...], rounds: int, builds: float
) -> tuple[float, ...]:
    if not any(row):
        return 0, 0, 0, 0, 0
    gathering, building, levels, cards = [0.0] * len(row), 0.0, 0, 0
    for slot, artisan in enumerate(row):
        if artisan:
            worth = max([effect_worth(box, effect) for effect in artisan.effects], default=0)
            levels, cards = levels + artisan.card.level, cards + 1
            if artisan.card.kind == "gather":
                gathering[slot] = worth
            else:
                building = max(building, worth)
    workers = list(map(max, gathering, gathering[1:]))
    now, time = sum([workers[worker - 1] for worker in free]), min(rounds + len(free) / 4, 2)
    return sum(workers) * rounds, now, building * builds, levels * time, cards * time
