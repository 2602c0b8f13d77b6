"""What counts in a position, as numbers. It reads the hands, so clear those that are secret."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import AROUND, BIT
from littletown.aggregate.position.state import Artisan, State
from littletown.aggregate.rules import RULES
from littletown.events.facts import Fact, Scored
from littletown.events.goods import Goods
from littletown.services.bots.expert.stock import (
    STOCK_NAMES,
    Outlook,
    outlook_of,
    stock_features,
)
from littletown.services.bots.expert.town import Haul, Town, haul, town_of
from littletown.services.bots.expert.worth import CUBE, cube_scale, effect_worth

NAMES = (
    *STOCK_NAMES,
    *("gather cards later", "gather cards now", "build cards", "levels", "cards", "card bonus"),
    *("objectives", "progress", "progress squared"),
    *("points later", "coins later", "meals later", "materials later", "points now", "goods now"),
    *("income without coins", "tolls later", "tolls now", "tolls of a small town"),
    *("crowds later", "crowds now", "visits"),
    *("round bonus", "final bonus", "room for bonus", "bonus at risk", "workers on bonus"),
    *("next points", "next goods", "second cell", "third cell", "next tolls", "food not found"),
    *("free workers", "has just moved", "has just finished", "starts next round"),
)
STAGES = 3
"""There are weights for the last round, the one before it, and all earlier ones."""
_CELLS_TRIED = 7
_PICKS = 3


def stage(state: State) -> int:
    return min(state.box.pack.rounds - state.round, STAGES - 1)


def features(state: State) -> list[tuple[float, ...]]:
    """For each seat, one for each of `NAMES`, after a turn or a visit. None is the score."""
    town, rounds = town_of(state), state.box.pack.rounds - state.round
    rows, working = [], state.phase == "work"
    for seat, picks in enumerate(_next_turns(state, town)):
        free = len(state.players[seat].free)
        now = free / state.box.seating.workers
        rows.append(
            (
                *holdings(state, seat, outlook_of(state, seat, town)),
                *_objectives(state, seat, min(rounds + now, 1)),
                *_income(state, seat, town, rounds, now),
                town.tolls[seat] * rounds,
                town.tolls[seat] * now,
                # The first buildings draw every worker only until there are others.
                town.tolls[seat] * rounds * 3 / (2 + len(state.lots)),
                town.crowds[seat] * rounds,
                town.crowds[seat] * now,
                town.visits[seat] * (rounds + working),
                *_bonuses(state, seat, town, rounds),
                *picks,
                free,
                seat == state.seat,
                seat == state.seat and not free,
                rounds > 0 and seat == (state.first + 1) % len(state.players),
            )
        )
    return rows


def holdings(state: State, seat: int, outlook: Outlook) -> tuple[float, ...]:
    """The first of `NAMES`: the stock and the cards, which are what changes within a turn."""
    player, market = state.players[seat], outlook.market
    stock = stock_features(outlook, player.stock)
    if not any(player.row):
        return (*stock, 0, 0, 0, 0, 0, 0)
    builds = min(market.houses, market.turns / 3)
    scores = any(artisan and artisan.card.game_end for artisan in player.row)
    bonus = _points(RULES[state.rules].final_scores(state), seat, "card_end") if scores else 0
    return (*stock, *_cards(state.box, player.row, player.free, outlook.rounds, builds), bonus)


def _points(facts: Iterable[Fact], seat: int, why: str) -> int:
    return sum(
        [f.points for f in facts if isinstance(f, Scored) and (f.seat, f.why) == (seat, why)]
    )


def _income(state: State, seat: int, town: Town, rounds: int, now: float) -> tuple[float, ...]:
    points, coins, food, materials, free = town.income[seat]
    box, scale = state.box, cube_scale(state.box)
    return (
        points * rounds,
        coins * rounds * scale,
        min(food, box.seating.workers + 1) * rounds * box.pack.hunger_penalty / 3,
        materials * rounds * scale,
        points * now,
        (coins / 2 + food + materials) * now * scale,
        # A player with no coin for a toll is left with their own buildings.
        (free - points - (coins / 2 + food + materials) * scale * CUBE)
        * min(rounds + now, 1.5)
        / (1 + state.players[seat].stock.coins / max(box.pack.toll, 1)),
    )


def _next_turns(state: State, town: Town) -> list[list[float]]:
    """The players take their best cells in turn: in this round, or in the next if it is over."""
    players, pack, workers = state.players, state.box.pack, state.box.seating.workers
    count, rounds = len(players), pack.rounds - state.round
    empty, first, free = state.empty, state.seat + 1, [len(player.free) for player in players]
    short = [workers - player.stock.food if player.free else 0 for player in players]
    if rounds and not any(free):
        empty, first, free = -1, state.first + 1, [workers] * count
    rows, choices = [[0.0] * 6 for _ in players], []
    # With this turn's cell among them, a rival's choices are worked out once for all its lines.
    open_cells = empty | BIT[state.turn.cell] if state.turn.cell else empty
    for seat, player in enumerate(players):
        turns = min(len(player.free) + rounds * workers, 4)
        asked = town, seat, player.stock, open_cells, turns, max(short[seat], 0)
        choices.append(list(_choices(*asked)) if free[seat] else [])
    for turn in range(_PICKS * count):
        seat, pick = (first + turn) % count, turn // count
        found = choices[seat]
        while found and not found[-1][1] & empty:
            found.pop()
        if found and pick < free[seat]:
            worth, bit, got = found.pop()
            empty &= ~bit
            short[seat] -= got.change.food
            if pick:
                rows[seat][pick + 1] = worth
            else:
                rows[seat][:2] = got.points, worth - got.points
            for owner in got.paid:
                rows[owner][4] += 1 / (count - 1)
    for seat, player in enumerate(players):
        if 0 < len(player.free) <= _PICKS:
            lacking = max(short[seat], workers - player.stock.food - state.supply.fish - 1)
            lacking -= player.stock.coins // pack.resource_price
            rows[seat][5] = max(lacking, 0) * pack.hunger_penalty
    return rows


@lru_cache(maxsize=256)
def _choices(
    town: Town, seat: int, stock: Goods, empty: int, turns: int, short: int
) -> list[tuple[float, int, Haul]]:
    """Good cells, worst first. Goods count less as turns run out, and food more to the hungry."""
    goods, found = turns / 4, []
    for bit in town.ranked[seat]:
        if bit & empty:
            spot = town.spots[bit]
            got = haul(spot, seat, stock)
            worth = got.points + got.goods * goods
            if short:
                meal = spot.box.pack.hunger_penalty * (1 - goods / 2) / 2
                worth += min(got.change.food, short) * meal
            found.append((worth, bit, got))
            if len(found) == _CELLS_TRIED:
                break
    return sorted(found)


def _bonuses(state: State, seat: int, town: Town, rounds: int) -> list[float]:
    """What buildings would score if the round or the game ended now, and how that may change."""
    box, player = state.box, state.players[seat]
    if _scoring_tiles(box).isdisjoint(player.tiles):
        return [0, 0, 0, 0, 0]
    rules, turns = RULES[state.rules], len(player.free) + rounds * box.seating.workers
    room = risk = crowd = 0.0
    # Only the last round's workers are still on the board at the final scoring.
    empty = box.grass & ~state.built if rounds else state.empty
    for cell, lot in state.lots.items():
        if lot.owner == seat and (bonus := box.tiles[lot.tile].building.game_end):
            if bonus.per == "adjacent_empty_cell":
                exposed = bonus.vp * min(turns, 5) / 5
                risk += exposed * (AROUND[cell] & empty).bit_count()
                crowd += exposed * town.workers_around(cell)
            elif bonus.per == "adjacent_own_building":
                houses = box.seating.houses - len(player.tiles)
                room += bonus.vp * min(houses, turns / 2, (AROUND[cell] & empty).bit_count())
    now = _points(rules.round_scores(state), seat, "round_end") if state.phase == "work" else 0
    final = _points(rules.final_scores(replace(state, empty=empty)), seat, "building_end")
    return [now, final, room, risk, crowd]


@lru_cache(maxsize=64)
def _scoring_tiles(box: Box) -> frozenset[str]:
    return frozenset(
        id for id, tile in box.tiles.items() if tile.building.game_end or tile.building.round_end
    )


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
