"""A board's grass as numbered lists, and where on it a building stands best."""

from functools import lru_cache

from msgspec import Struct

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import AROUND, BESIDE, BIT, cells_in
from littletown.aggregate.position.state import State
from littletown.events.goods import Goods


class Ground(Struct, frozen=True, eq=False):
    """`cells` with the same harvest are together. `around` and `beside` give cells' numbers."""

    cells: list[str]
    number: dict[str, int]
    harvests: list[Goods]
    around: dict[str, list[int]]
    beside: dict[str, list[int]]
    rich: int
    """The cells that workers like to gather on."""
    appeals: list[int]
    """Of each cell as a site, while the board is bare."""


@lru_cache(maxsize=64)
def ground_of(box: Box) -> Ground:
    harvest, kinds = box.harvest, list(box.harvest.values())
    cells = sorted(harvest, key=lambda cell: kinds.index(harvest[cell]))
    number = {cell: at for at, cell in enumerate(cells)}
    rich = sum(BIT[cell] for cell in cells if harvest[cell].cubes > 1)

    def numbers(near: dict[str, int]) -> dict[str, list[int]]:
        return {cell: [number[each] for each in cells_in(near[cell] & box.grass)] for cell in cells}

    appeals = [2 * ((AROUND[cell] & rich).bit_count() - harvest[cell].cubes) for cell in cells]
    harvests = [harvest[cell] for cell in cells]
    return Ground(cells, number, harvests, numbers(AROUND), numbers(BESIDE), rich, appeals)


def best_sites(state: State, tile: str) -> list[str]:
    """Beside the player's other buildings, where one worker reaches several, on poor ground."""
    ground, empty = ground_of(state.box), state.empty
    bonus, cells = state.box.tiles[tile].building.game_end, cells_in(empty)
    if bonus is not None and bonus.per == "adjacent_empty_cell":
        open_around = [AROUND[cell] & empty for cell in cells]
        appeals = [2 * mask.bit_count() - (mask & ground.rich).bit_count() for mask in open_around]
    else:
        every = ground.appeals.copy()
        for cell, lot in state.lots.items():
            own = lot.owner == state.seat
            for near in ground.around[cell]:
                every[near] += 4 if own else -2
            for near in ground.beside[cell] if own else ():
                every[near] += 1
        for cell in cells_in(ground.rich & ~empty):
            for near in ground.around[cell]:
                every[near] -= 2
        appeals = [every[ground.number[cell]] for cell in cells]
    best = max(appeals)
    return [cells[at] for at, appeal in enumerate(appeals) if appeal == best]
