"""Rows of cells, and how text is split into them."""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidInput, quoted

MOST_ROWS = 4 * limits.ENTRANTS
"""Reading stops after this many, which leaves room for titles and unused numbers."""
_SEPARATORS = ",;\t"
# Excel's hint, comments, and the fence around a list that was pasted from a chat.
_NOT_A_ROW = re.compile(r'^("?sep=."?|# [^,;\t\n]*|```\w*)$', re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"^# [^,;\t\n]*$", re.MULTILINE)


class SheetRow(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return ", ".join(self.filled)


def splits(text: str) -> list[list[SheetRow]]:
    """The rows that are not empty, once for each separator that the text may have."""
    text = _NOT_A_ROW.sub("", text.rstrip("\x1a"))
    return [_rows(text, mark) for mark in [mark for mark in _SEPARATORS if mark in text] or ","]


def comments(text: str) -> list[SheetRow]:
    if not _COMMENT.search(text):
        return []
    return [
        SheetRow(n, [line]) for n, line in enumerate(text.split("\n"), 1) if _COMMENT.match(line)
    ]


def taken_for(what: str, rows: list[SheetRow]) -> list[str]:
    """The note that says what was made of these rows, if there are any."""
    text = " / ".join(row.text for row in rows[:120])
    return [f"{quoted(text, 120)} was taken for {what}"] if rows else []


def _rows(text: str, separator: str) -> list[SheetRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = (
            SheetRow(n, [cell.strip() for cell in cells])
            for n, cells in enumerate(reader, 1)
            if "".join(cells).strip().strip(_SEPARATORS + " ")
        )
        return list(islice(rows, MOST_ROWS + 1))
    except csv.Error as error:
        raise InvalidInput("bad-csv", f"line {reader.line_num}: {error}") from None
