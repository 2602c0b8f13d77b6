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


def _subsets(row: int) -> list[tuple[str, ...]]:
    """The cells of one row, for each value of its nine bits."""
    subsets: list[tuple[str, ...]] = [()]
    for cell in CELLS[row * WIDTH : (row + 1) * WIDTH]:
        subsets += [(*cells, cell) for cells in subsets]
    return subsets


_ROW_1, _ROW_2, _ROW_3, _ROW_4, _ROW_5, _ROW_6 = map(_subsets, range(HEIGHT))


def cells_in(mask: int) -> tuple[str, ...]:
    """In reading order."""
    top, bottom = mask & 0o777777777, mask >> 27
    return (_ROW_1[top & 0o777] + _ROW_2[top >> 9 & 0o777] + _ROW_3[top >> 18]) + (
        _ROW_4[bottom & 0o777] + _ROW_5[bottom >> 9 & 0o777] + _ROW_6[bottom >> 18 & 0o777]
    )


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
