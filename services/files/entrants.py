"""The entrants file, as spreadsheets save it and as people type it."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError, quoted
from littletown.events.text import check_name, check_text, name_key
from littletown.events.tournament import Entrant
from littletown.services.files.decoding import decode_text
from littletown.services.files.disk import read_bytes

CheckBot = Callable[[str], str]
"""Gives a bot as it is stored, or refuses it."""

_SEPARATORS = ",;\t"
_MAY_BE_A_NAME = ("player", "entrant", "participant")
_NAME_HEADERS = (
    *("name", "names"),
    *(f"{whose} name" for whose in (*_MAY_BE_A_NAME, "full", "your", "display")),
    "nickname",
    *_MAY_BE_A_NAME,
    *("players", "entrants", "participants"),
)
_BOT_HEADERS = ("bot", "bots")
_NO_BOT = ("", "-", "human", "none", "no")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_PROBLEMS = 10
# Excel's hint, comments, and the fence around a list that was pasted from a chat.
_NOT_A_ROW = re.compile(r'^("?sep=."?|# [^,;\t\n]*|```\w*)$', re.IGNORECASE | re.MULTILINE)
_LIKE_A_TITLE = (
    re.compile(
        r"\b(tournament|tourney|championships?|cup|league|open|swiss|knockout|club|night|round"
        r"|little ?town|entrants|entries|players|participants|names|list|roster|sign-?ups?"
        r"|registrations?|report|export)\b",
        re.IGNORECASE,
    ),
    re.compile(r"\b20\d\d\b"),
    re.compile(r":$"),
)


class _Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def text(self) -> str:
        return ", ".join(filter(None, self.cells))

    @property
    def headings(self) -> list[str]:
        return [name_key(cell.replace("_", " ")).rstrip(":") for cell in self.cells]


class _Sheet(NamedTuple):
    header: _Row | None
    rows: list[_Row]
    name: int = 0
    bot: int | None = None
    guess: str | None = None
    """What was made of a row that may be a title or a name."""


def read_entrants(path: Path, check_bot: CheckBot, tell: Callable[[str], None]) -> list[Entrant]:
    try:
        data = read_bytes(path, limits.ENTRANTS_FILE_BYTES)
        return parse_entrants(data, check_bot, lambda guess: tell(f"{path}: {guess}"))
    except LittleTownError as error:
        error.message = f"{path}: {error.message}"
        raise


def parse_entrants(data: bytes, check_bot: CheckBot, tell: Callable[[str], None]) -> list[Entrant]:
    """All the entrants, or a refusal that lists the bad rows."""
    sheet = _sheet(_text(data))
    if len(sheet.rows) > limits.ENTRANTS:
        raise InvalidInput(
            "too-many-entrants",
            f"it has {len(sheet.rows):,} rows, and the most entrants are {limits.ENTRANTS:,}",
        )
    entrants = []
    first_seen: dict[str, int] = {}
    problems: list[tuple[str, str]] = []
    for row in sheet.rows:
        try:
            entrant = _entrant(sheet, row, check_bot)
            if (first := first_seen.setdefault(name_key(entrant.name), row.number)) != row.number:
                raise InvalidInput("duplicate-name", f"{entrant.name} is already in row {first}")
            entrants.append(entrant)
        except LittleTownError as error:
            problems.append((error.code, f"row {row.number}: {error}"))
    if problems:
        listed = [message for _, message in problems[:_MOST_PROBLEMS]]
        if more := len(problems) - len(listed):
            listed.append(f"and {more} more rows")
        raise InvalidInput(problems[0][0], "\n".join(listed))
    if not entrants:
        raise InvalidInput("too-few-entrants", "it has no names")
    if sheet.guess:
        tell(f"{sheet.guess}. A header `name` above the first name leaves no doubt.")
    return entrants


def _text(data: bytes) -> str:
    if data.startswith(_WORKBOOKS):
        raise InvalidInput("not-text", "this is a workbook; save it as CSV")
    return _NOT_A_ROW.sub("", decode_text(data).rstrip("\x1a"))


def _entrant(sheet: _Sheet, row: _Row, check_bot: CheckBot) -> Entrant:
    if any(row.cells[len(sheet.header.cells) if sheet.header else 1 :]):
        fix = "add a heading for each column" if sheet.header else "add the header `name,bot`"
        raise InvalidInput(
            "unnamed-column",
            f"{quoted(row.text)} has a cell under no heading; {fix},"
            " or put double quotes around a name with a comma or semicolon in it",
        )
    name, bot = check_name(row.cell(sheet.name)), row.cell(sheet.bot)
    if bot.casefold() in _NO_BOT:
        return Entrant(name)
    return Entrant(name, check_bot(check_text(bot, "the bot", limits.BOT_LENGTH)))


def _sheet(text: str) -> _Sheet:
    """The separator is the one that shows a header. With none, it is a bare list of names."""
    readings = [_rows(text, separator) for separator in _SEPARATORS if separator in text]
    readings = readings or [_rows(text, ",")]
    if headed := list(filter(None, map(_under_header, readings))):
        return max(headed, key=_plausibility)
    return max(map(_bare_list, readings), key=_plausibility)


def _plausibility(sheet: _Sheet) -> tuple[int, ...]:
    # Of readings that are otherwise alike, take the one that splits most. That way a second cell
    # is refused as such, and is never taken for a part of the name.
    columns = len(sheet.header.cells) if sheet.header else 1
    return sheet.bot is not None, columns, sum(len(row.cells) > 1 for row in sheet.rows)


def _rows(text: str, separator: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = (_Row(n, [cell.strip() for cell in cells]) for n, cells in enumerate(reader, 1))
        return [row for row in rows if any(cell.strip(_SEPARATORS) for cell in row.cells)]
    except csv.Error as error:
        raise InvalidInput("bad-csv", f"line {reader.line_num}: {error}") from None


def _under_header(rows: list[_Row]) -> _Sheet | None:
    candidates = [row for row in rows[:50] if _column(row, _NAME_HEADERS) is not None]
    if not candidates:
        return None
    header = max(candidates, key=_likeness_to_a_header)
    # In a bare list, someone may be called "Player", and those above are not a title.
    above = rows[: rows.index(header)]
    doubtful = not all(map(_title_signs, above))
    if doubtful and name_key(header.text) in _MAY_BE_A_NAME:
        return None
    for heading in ("name", "bot"):
        if header.headings.count(heading) > 1:
            raise InvalidInput("bad-header", f"row {header.number} has two columns `{heading}`")
    below = [row for row in rows if row.number > header.number and row.cells != header.cells]
    name, bot = _column(header, _NAME_HEADERS) or 0, _column(header, _BOT_HEADERS)
    # Sorting a sheet can move its header in among the names.
    return _Sheet(header, below, name, bot, _taken_for_a_title(above) if doubtful else None)


def _likeness_to_a_header(row: _Row) -> tuple[int, ...]:
    """A title such as "Players", or a label such as "Name:, Spring Cup", may stand above it."""
    filled = [cell for cell in row.cells if cell]
    label = filled[0].endswith(":") and not filled[-1].endswith(":")
    return _column(row, _BOT_HEADERS) is not None, not label, "name" in row.headings, len(filled)


def _taken_for_a_title(rows: list[_Row]) -> str:
    return f"{quoted(' / '.join(row.text for row in rows), 120)} was taken for a title"


def _column(row: _Row, names: tuple[str, ...]) -> int | None:
    headings = row.headings
    return next((headings.index(name) for name in names if name in headings), None)


def _bare_list(rows: list[_Row]) -> _Sheet:
    """It takes two signs to make a title, as a name may have one, and empty rows are allowed."""
    gaps = [n for n in range(1, len(rows)) if rows[n].number > rows[n - 1].number + 1]
    top = gaps[0] if gaps and gaps[0] <= 3 and all(map(_title_signs, rows[: gaps[0]])) else 1
    if len(rows) < top + 2:
        return _Sheet(None, _without_margin(rows))
    # What the names below have too, as in "Club A" and "Club B", tells nothing.
    below = {sign for row in rows[top : top + 50] for sign in _title_signs(row)}
    signs = min(len(_title_signs(row) - below) for row in rows[:top]) + (gaps == [top])
    if signs > 1:
        return _Sheet(None, _without_margin(rows[top:]), guess=_taken_for_a_title(rows[:top]))
    guess = f"{quoted(rows[0].text)} was taken for a name" if signs else None
    return _Sheet(None, _without_margin(rows), guess=guess)


def _title_signs(row: _Row) -> set[re.Pattern[str]]:
    return {sign for sign in _LIKE_A_TITLE if sign.search(row.text)}


def _without_margin(rows: list[_Row]) -> list[_Row]:
    """A list need not start in the first column."""
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [_Row(row.number, row.cells[margin:]) for row in rows]
