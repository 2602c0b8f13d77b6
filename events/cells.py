"""The names of the board's cells."""

from typing import TYPE_CHECKING, Literal

COLUMNS = "ABCDEFGHI"
ROWS = "123456"
CELLS = tuple(column + row for row in ROWS for column in COLUMNS)
"""In reading order: A1, B1 … I6."""

if TYPE_CHECKING:
    Cell = str
else:
    # As a Literal, msgspec refuses any other text at no cost.
    Cell = Literal[CELLS]
