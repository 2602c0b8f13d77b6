"""The numbers or bullets in front of a list's names."""

import re
from itertools import pairwise

from littletown.services.files.entrants.rows import SheetRow

_BULLET = r"[-*+–—>](?:\s+|$)(?:\[[ xX]?\]\s*)?|[•◦▪▫●○■□‣⁃·►▶➤→✓✔✅☐☑\uf0b7]\ufe0f?\s*"
_NUMBER = r"[(#\[]?(\d{1,4})(?:\s*(?:\.\)|\.-|[.):\]º°–-])(?!\d)\s*|\s+|$)"
_LETTER_OR_KEYCAP = r"\(?[a-z]\)\s*|(?:\d\ufe0f?\u20e3|🔟)+\s*"
_MARKER = re.compile(f"{_BULLET}|{_LETTER_OR_KEYCAP}|{_NUMBER}")
_TIGHT_BULLET = re.compile(r"[-*–](?=\w)|-$")


def without_markers(rows: list[SheetRow], column: int) -> dict[int, SheetRow]:
    """By row number, each marked row without its marker. Empty unless most rows have one.

    So `1. FC Au` among plain names, and `50 Cent` above `21 Savage`, stay as they are.
    """
    for pattern, share in ((_MARKER, 0.5), (_TIGHT_BULLET, 0.75)):
        marked = [(row, mark) for row in rows if (mark := pattern.match(row.cell(column)))]
        if len(marked) < max(2, share * len(rows)) or not _count_up([mark for _, mark in marked]):
            continue
        bare = {
            row.number: SheetRow(
                row.number,
                [*row.cells[:column], row.cells[column][mark.end() :], *row.cells[column + 1 :]],
            )
            for row, mark in marked
        }
        if any(row.filled for row in bare.values()):
            return bare
    return {}


def _count_up(marks: list[re.Match[str]]) -> bool:
    """Numbers with a stop after them are markers in any order, and others only if they count up."""
    plain = [int(mark[1]) for mark in marks if mark[0].strip().isdigit()]
    steps = [after - before for before, after in pairwise(plain)]
    return 2 * steps.count(1) >= len(steps)
