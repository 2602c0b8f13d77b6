"""The rows of an `.xlsx` or `.ods` workbook, from the sheet that has the entrants."""

import zipfile
import zlib
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from littletown.events.errors import InvalidInput, quoted
from littletown.events.goods import listed
from littletown.events.text import name_key
from littletown.services.files.entrants.doubt import Doubt, InDoubt, Suggestion
from littletown.services.files.entrants.headings import holds
from littletown.services.files.entrants.layout import find_header
from littletown.services.files.entrants.rows import SheetRow
from littletown.services.files.entrants.workbook_size import measured_copy

_ZIP = b"PK\x03\x04"
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, ExpatError, zipfile.BadZipFile, zlib.error)
# What zipfile and expat raise for a password, a part that is cut off, or an unknown encoding.
_OTHER_DAMAGE = (RuntimeError, EOFError, ValueError, LookupError, OSError)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OR_ENCRYPTED))


def workbook_rows(
    data: bytes, sheet: str | None, name_column: str | None
) -> tuple[list[SheetRow], list[str]]:
    """The rows, and a note of the sheets that were left out."""
    sheets = _sheets(data)
    if sheet is not None:
        chosen = [name for name in sheets if name_key(name) == name_key(sheet)]
    else:
        headed = [name for name, rows in sheets.items() if find_header(rows, name_column)]
        named = [name for name in sheets if holds(name)]
        chosen = [name for name in named if name in headed] or named or headed or list(sheets)
    if not sheets:
        return [], []
    if len(chosen) != 1:
        problem = "it has several sheets" if sheet is None else f"it has no sheet {quoted(sheet)}"
        choices = [
            Suggestion(name, [row.text for row in rows[:3]]) for name, rows in sheets.items()
        ]
        question = f"{problem}. Which of these has the entrants?"
        raise InDoubt(Doubt("sheet", "unclear-sheet", question, choices))
    others = [quoted(name) for name in sheets if name != chosen[0]]
    note = f"the sheet {quoted(chosen[0])} was read, and not {listed(others)}"
    return sheets[chosen[0]], [note] if others else []


def _sheets(data: bytes) -> dict[str, list[SheetRow]]:
    """The sheets that are neither hidden nor empty."""
    if data.startswith(_OLD_OR_ENCRYPTED):
        raise InvalidInput(
            "not-text", "this is an .xls workbook, or has a password; save it as CSV or as .xlsx"
        )
    try:
        book = CalamineWorkbook.from_filelike(measured_copy(data))
        sheets = {
            each.name: _rows(book.get_sheet_by_name(each.name))
            for each in book.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        }
    except (*_DAMAGE, *_OTHER_DAMAGE):
        raise InvalidInput(
            "not-text", "this is not a whole .xlsx or .ods workbook; save it as CSV"
        ) from None
    return {name: rows for name, rows in sheets.items() if rows}


def _rows(sheet: CalamineSheet) -> list[SheetRow]:
    first = sheet.start[0] + 1 if sheet.start else 1
    rows = (
        SheetRow(n, list(map(_text, cells))) for n, cells in enumerate(sheet.to_python(), first)
    )
    return [row for row in rows if any(row.cells)]


def _text(value: object) -> str:
    """A workbook stores the number 7 as 7.0, and a cell may have several lines."""
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())
