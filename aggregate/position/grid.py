"""Sets of cells as bit masks: bit 0 is A1, bit 53 is I6."""

from functools import lru_cache

from littletown.events.cells import CELLS, COLUMNS, ROWS

WIDTH, HEIGHT = len(COLUMNS), len(ROWS)
BIT = {cell: 1 << index for index, cell in enumerate(CELLS)}


def _neighbours(index: int, steps: list[tuple[int, int]]) -> int:
    row, column = divmod(index, WIDTH)
    return sum(
        1 << ((row + down) * WIDTH + column + right)
        for down, right in steps
        if 0 <= row + down < HEIGHT and 0 <= column + right < WIDTH
    )


_SIDES = [(-1, 0), (0, -1), (0, 1), (1, 0)]
_CORNERS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
AROUND = {cell: _neighbours(index, _SIDES + _CORNERS) for index, cell in enumerate(CELLS)}
BESIDE = {cell: _neighbours(index, _SIDES) for index, cell in enumerate(CELLS)}


@lru_cache(maxsize=HEIGHT << WIDTH)
def _cells_in_row(mask: int) -> tuple[str, ...]:
    return tuple(cell for cell, bit in BIT.items() if mask & bit)


_ROW_MASKS = tuple(((1 << WIDTH) - 1) << (row * WIDTH) for row in range(HEIGHT))


def cells_in(mask: int) -> tuple[str, ...]:
    """In reading order."""
    cells: tuple[str, ...] = ()
    for row in _ROW_MASKS:
        if part := mask & row:
            cells += _cells_in_row(part)
    return cells


@lru_cache(maxsize=1024)
def largest_group(mask: int) -> int:
    """How many cells the largest group that is joined by sides has."""
    largest = 0
    while mask:
        group, edge = 0, mask & -mask
        while edge:
            group |= edge
            for cell in cells_in(edge):
                edge |= BESIDE[cell]
            edge &= mask & ~group
        largest = max(largest, group.bit_count())
        mask &= ~group
    return largest
