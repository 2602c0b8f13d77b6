"""A scoresheet's lines, and refusals that point at one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError
from littletown.services.files.scoresheets.quotes import (
    BLANKS,
    COLONS,
    COMMAS,
    HASHES,
    trimmed,
    unquoted,
)

LINES = 5 * limits.RECORDS
CHARACTERS = 100 * limits.RECORDS
"""Not counting the lines that are comments."""

# A comment must end wherever an editor shows a new line, or it would swallow the next turn.
_LINE_END = re.compile("\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_EMPTY_CELLS = re.compile(f"[{BLANKS}{COMMAS}]*+")


class Line(NamedTuple):
    number: int
    text: str

    def refusal(self, cause: str) -> InvalidInput:
        return InvalidInput("bad-scoresheet", f"line {self.number}: {cause}")

    @contextmanager
    def blamed(self, what: str = "") -> Iterator[None]:
        """Give a refusal from elsewhere this line's number. Its class and code stay."""
        try:
            yield
        except LittleTownError as error:
            raise type(error)(error.code, f"line {self.number}: {what}{error}") from None


def lines_of(text: str) -> list[Line]:
    """The lines that hold something, without what a spreadsheet put around them."""
    if len(text) > limits.GAME_FILE_BYTES:
        most = limits.GAME_FILE_BYTES >> 20
        raise InvalidInput("too-large", f"a game's file has at most {most} MiB, and this has more")
    rows = _LINE_END.split(text, maxsplit=LINES)
    if len(rows) > LINES and rows[-1].strip():
        raise InvalidInput("too-large", f"a scoresheet has at most {LINES:,} lines")
    lines, room = [], CHARACTERS
    for number, row in enumerate(rows[:LINES], 1):
        if content := _without_cell_marks(row):
            lines.append(Line(number, content))
            if content[0] not in HASHES and (room := room - len(content)) < 0:
                cause = f"a scoresheet has at most {CHARACTERS:,} characters, comment lines aside"
                raise lines[-1].refusal(cause)
    return lines


def _without_cell_marks(row: str) -> str:
    """Saved as CSV, a line may come after empty cells, and in quotes if it has a comma."""
    row = trimmed(_EMPTY_CELLS.sub("", row, count=1))
    if quote := unquoted(row):
        inside, end = quote
        is_a_name = row[end : end + 1] not in COMMAS + HASHES
        if not is_a_name and (not inside.strip() or re.search(f"[{COLONS}{HASHES}]", inside)):
            return trimmed(_EMPTY_CELLS.sub("", inside + row[end:], count=1))
    return row
