"""What counts in a position, as numbers. It reads the hands, so clear those that are secret."""

from functools import lru_cache

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import AROUND
from littletown.aggregate.position.state import Artisan, State
from littletown.aggregate.rules import RULES
from littletown.aggregate.rules.v1.scoring import bonus_points
from littletown.services.bots.expert.stock import (
    STOCK_NAMES,
    Outlook,
    outlook_of,
    stock_features,
)
from littletown.services.bots.expert.town import Town, haul, town_of
from littletown.services.bots.expert.worth import effect_worth

NAMES = (
    *STOCK_NAMES,
    *("gather cards later", "gather cards now", "build cards", "levels", "cards", "card bonus"),
    *("objectives", "progress", "progress squared"),
    *("income later", "income now", "tolls later", "tolls now", "crowds later", "crowds now"),
    "visits",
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
                town.income[seat] * rounds,
                town.income[seat] * now,
                town.tolls[seat] * rounds,
                town.tolls[seat] * now,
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
    bonuses = [each.card.game_end for each in player.row if each and each.card.game_end]
    bonus = sum([bonus_points(state, each, seat, 0) for each in bonuses])
    return (*stock, *_cards(state.box, player.row, player.free, outlook.rounds, builds), bonus)


def _next_turns(state: State, town: Town) -> list[list[float]]:
    """The players take their best cells in turn: in this round, or in the next if it is over."""
    players, pack, workers = state.players, state.box.pack, state.box.seating.workers
    count, rounds = len(players), pack.rounds - state.round
    empty, first, free = state.empty, state.seat + 1, [len(player.free) for player in players]
    short = [workers - player.stock.food if player.free else 0 for player in players]
    if rounds and not any(free):
        empty, first, free = -1, state.first + 1, [workers] * count
    rows, choices = [[0.0] * 6 for _ in players], []
    for seat, player in enumerate(players):
        # Goods are worth less as the turns run out, and food more to the hungry.
        goods, found = min(len(player.free) + rounds * workers, 4) / 4, []
        meal = pack.hunger_penalty * (1 - goods / 2) / 2
        for bit in town.ranked[seat] if free[seat] else ():
            if bit & empty:
                got = haul(town.spots[bit], seat, player.stock)
                worth = got.points + got.goods * goods
                if short[seat] > 0:
                    worth += min(got.change.food, short[seat]) * meal
                found.append((worth, bit, got))
                if len(found) == _CELLS_TRIED:
                    break
        found.sort()
        choices.append(found)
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
                rows[owner][4] += 1
    for seat, player in enumerate(players):
        if 0 < len(player.free) <= _PICKS:
            lacking = max(short[seat], workers - player.stock.food - state.supply.fish - 1)
            lacking -= player.stock.coins // pack.resource_price
            rows[seat][5] = max(lacking, 0) * pack.hunger_penalty
    return rows


def _bonuses(state: State, seat: int, town: Town, rounds: int) -> list[float]:
    """What buildings would score if the round or the game ended now, and how that may change."""
    box, player = state.box, state.players[seat]
    now = final = room = risk = crowd = 0.0
    if not _scoring_tiles(box).isdisjoint(player.tiles):
        turns = len(player.free) + rounds * box.seating.workers
        for cell, lot in state.lots.items():
            building, around = box.tiles[lot.tile].building, AROUND[cell]
            if lot.owner != seat:
                continue
            if building.round_end and state.phase == "work":
                now += bonus_points(state, building.round_end, seat, around)
            if not (bonus := building.game_end):
                continue
            points, unbuilt = (
                bonus_points(state, bonus, seat, around),
                around & box.grass & ~state.built,
            )
            if bonus.per == "adjacent_empty_cell":
                points = bonus.vp * unbuilt.bit_count() if rounds else points
                risk += points * min(turns, 5) / 5
                crowd += bonus.vp * town.workers_around(cell) * min(turns, 5) / 5
            elif bonus.per == "adjacent_own_building":
                houses = box.seating.houses - len(player.tiles)
                room += bonus.vp * min(houses, turns / 2, unbuilt.bit_count())
            final += points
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
