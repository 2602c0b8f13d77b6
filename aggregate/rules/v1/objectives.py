"""Objectives, which score by themselves."""

from collections.abc import Callable
from functools import lru_cache

from littletown.aggregate.packs.model import Measure, Objective
from littletown.aggregate.position.grid import largest_group
from littletown.aggregate.position.state import Player, State, Turn
from littletown.events.facts import Achieved, Fact, Scored


def achievements(state: State, seat: int) -> list[Fact]:
    player, objectives = state.players[seat], state.box.objectives
    facts: list[Fact] = []
    for id in player.hand:
        objective = objectives[id]
        if of_the_player := _OF_THE_PLAYER.get(objective.measure):
            value = of_the_player(state, player, objective)
        elif seat == state.seat:
            value = _OF_THE_TURN[objective.measure](state.turn)
        else:
            continue
        if (objective.at_least is None or value >= objective.at_least) and (
            objective.at_most is None or value <= objective.at_most
        ):
            facts += Achieved(seat, id), Scored(seat, objective.vp, "objective", id)
    return facts


def measure(state: State, seat: int, objective: Objective) -> int:
    if objective.measure in _OF_THE_TURN:
        return _OF_THE_TURN[objective.measure](state.turn) if seat == state.seat else 0
    return _OF_THE_PLAYER[objective.measure](state, state.players[seat], objective)


def _buildings(state: State, player: Player, objective: Objective) -> int:
    if objective.tag is None:
        return len(player.tiles)
    count, tiles = 0, state.box.tiles
    for tile in player.tiles:
        count += objective.tag in tiles[tile].building.tags
    return count


def _artisans(state: State, player: Player, objective: Objective) -> int:
    count = 0
    for artisan in player.row:
        if artisan is not None and artisan.card.level >= objective.level:
            count += objective.kind in (None, artisan.card.kind)
    return count


@lru_cache(maxsize=1024)
def _terrains_bordered(built: int, shores: tuple[int, ...]) -> int:
    """The largest matching of terrains to buildings, by trying each building for the first."""
    if not shores:
        return 0
    best, candidates = _terrains_bordered(built, shores[1:]), built & shores[0]
    while candidates and best < len(shores):
        building = candidates & -candidates
        candidates ^= building
        best = max(best, 1 + _terrains_bordered(built ^ building, shores[1:]))
    return best


_OF_THE_PLAYER: dict[Measure, Callable[[State, Player, Objective], int]] = {
    "coins": lambda s, player, _: player.stock.coins,
    "buildings": _buildings,
    "connected_buildings": lambda s, player, _: largest_group(player.built),
    "buildings_over_workers": lambda s, player, _: len(player.tiles) - s.box.seating.workers,
    "food_per_worker": lambda s, player, _: player.stock.food // s.box.seating.workers,
    "terrains_bordered": lambda s, player, _: _terrains_bordered(player.built, s.box.shores),
    "fish_feasts": lambda s, player, _: player.feasts,
    "artisans": _artisans,
}
_OF_THE_TURN: dict[Measure, Callable[[Turn], int]] = {
    "turn_buildings_used": lambda turn: turn.used.bit_count(),
    "turn_scoring_buildings": lambda turn: turn.scoring.bit_count(),
    "turn_resources_gained": lambda turn: turn.gained.cubes,
    "turn_mixed_payments": lambda turn: turn.mixed,
    "turn_fresh_payments": lambda turn: turn.fresh,
}
