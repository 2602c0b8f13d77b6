"""From the bytes of an entrants file to its entrants, for the command and the desk alike."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError, quoted
from littletown.events.text import check_name, check_text, name_key
from littletown.services.files.decoding import decode_as, decode_text, is_code_page_text
from littletown.services.files.entrants.code_pages import likely_code_pages
from littletown.services.files.entrants.doubt import Doubt, InDoubt, Suggestion
from littletown.services.files.entrants.layout import Layout, find_layout
from littletown.services.files.entrants.rows import MOST_ROWS, SheetRow, comments, splits, taken_for
from littletown.services.files.entrants.workbook import is_workbook, workbook_rows

CheckBot = Callable[[str], str]
"""Gives a bot as it is stored, or refuses it."""

_NO_BOT = ("", "-", "human", "none", "no")
_MOST_PROBLEMS = 10
_SAMPLE_CELLS = 4
# A letter that was saved as `?`, a date that a spreadsheet made of a name, a formula's error, or
# an e-mail address.
_UNLIKE_A_NAME = re.compile(r"\?[\w?]|\w\? |^\d{4}-\d\d-\d\d|^#[A-Z/0]+[!?A]$|\w@\w+\.\w")


class ListedEntrant(NamedTuple):
    name: str
    bot: str | None = None
    ref: str | None = None
    """The operator's own id for the player."""


class Reading(NamedTuple):
    """The entrants with notes on what was skipped, joined or guessed, or else only a doubt."""

    entrants: list[ListedEntrant]
    notes: list[str]
    doubt: Doubt | None = None


def read_entrants(
    data: bytes,
    check_bot: CheckBot,
    *,
    name_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Reading:
    """Reads text or a workbook. A fault that no option can mend is raised, with its rows."""
    if len(data) > limits.ENTRANTS_FILE_BYTES:
        raise InvalidInput("too-large", f"it is over {limits.ENTRANTS_FILE_BYTES >> 20} MiB")
    try:
        if is_workbook(data):
            rows, notes = workbook_rows(data, sheet, name_column)
            return _from_rows([rows], check_bot, name_column, notes)
        if encoding is not None:
            return _from_text(decode_as(data, encoding), check_bot, name_column)
        if is_code_page_text(data):
            return _from_code_page(data, check_bot, name_column)
        return _from_text(decode_text(data), check_bot, name_column)
    except InDoubt as error:
        return Reading([], [], error.doubt)


def _from_code_page(data: bytes, check_bot: CheckBot, name_column: str | None) -> Reading:
    texts = {code_page: decode_as(data, code_page) for code_page in likely_code_pages(data)}
    (code_page, text), *rivals = texts.items()
    if not rivals:
        reading = _from_text(text, check_bot, name_column)
        if accented := [quoted(each.name) for each in reading.entrants if not each.name.isascii()]:
            sample = ", ".join(accented[:_SAMPLE_CELLS])
            reading.notes.insert(0, f"it was read as {code_page}, which gives {sample}")
        return reading
    # The doubt does not matter if it is only about other columns.
    readings: list[Reading | LittleTownError] = []
    for each in texts.values():
        try:
            readings.append(_from_text(each, check_bot, name_column))
        except LittleTownError as error:
            readings.append(error)
    outcomes = [each.entrants if isinstance(each, Reading) else each.code for each in readings]
    if all(outcome == outcomes[0] for outcome in outcomes) and isinstance(readings[0], Reading):
        return readings[0]
    raise _which_encoding(texts)


def _which_encoding(texts: dict[str, str]) -> InDoubt:
    cells = (re.split(r"[,;\t\n]", text) for text in texts.values())
    differing = [each for each in dict.fromkeys(zip(*cells, strict=True)) if len(set(each)) > 1]
    differing.sort(key=lambda each: -len(set(each)))
    choices = [
        Suggestion(code_page, [each[n].strip(' "') for each in differing[:_SAMPLE_CELLS]])
        for n, code_page in enumerate(texts)
    ]
    question = (
        "its encoding is in doubt. Which of these readings is right? If none is, save it as UTF-8."
    )
    return InDoubt(Doubt("encoding", "unclear-encoding", question, choices))


def _from_text(text: str, check_bot: CheckBot, name_column: str | None) -> Reading:
    return _from_rows(splits(text), check_bot, name_column, taken_for("a comment", comments(text)))


def _from_rows(
    readings: list[list[SheetRow]], check_bot: CheckBot, name_column: str | None, notes: list[str]
) -> Reading:
    if max(map(len, readings)) > MOST_ROWS:
        raise _too_many(f"over {MOST_ROWS:,}")
    layout = find_layout(readings, name_column)
    if len(layout.rows) > limits.ENTRANTS:
        raise _too_many(f"{len(layout.rows):,}")
    entrants = _entrants(layout, check_bot)
    odd = [row for row in layout.rows if _UNLIKE_A_NAME.search(layout.name(row))]
    names = [SheetRow(row.number, [layout.name(row)]) for row in odd]
    warning = taken_for("a name, though it does not look like one", names)
    return Reading(entrants, [*notes, *layout.notes, *warning])


def _too_many(rows: str) -> InvalidInput:
    return InvalidInput(
        "too-many-entrants", f"it has {rows} rows, and the most entrants are {limits.ENTRANTS:,}"
    )


def _entrants(layout: Layout, check_bot: CheckBot) -> list[ListedEntrant]:
    """All the entrants, or a refusal that lists the bad rows."""
    entrants = []
    names: dict[str, int] = {}
    refs: dict[str, int] = {}
    problems: list[tuple[str, str]] = []
    for row in layout.rows:
        try:
            entrant = _entrant(layout, row, check_bot)
            if (first := names.setdefault(name_key(entrant.name), row.number)) != row.number:
                raise InvalidInput("duplicate-name", f"{entrant.name} is already in row {first}")
            if entrant.ref and (first := refs.setdefault(entrant.ref, row.number)) != row.number:
                raise InvalidInput(
                    "duplicate-ref", f"the ref {quoted(entrant.ref)} is already in row {first}"
                )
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
    return entrants


def _entrant(layout: Layout, row: SheetRow, check_bot: CheckBot) -> ListedEntrant:
    if any(row.cells[len(layout.header.cells) if layout.header else 1 :]):
        fix = "add a heading for each column" if layout.header else "add the header `name,bot`"
        raise InvalidInput(
            "unnamed-column",
            f"{quoted(row.text)} has a cell under no heading; {fix},"
            " or put double quotes around a name with a comma or semicolon in it",
        )
    name = check_name(layout.name(row))
    _check_not_garbled(name)
    bot, ref = row.cell(layout.bot_column), row.cell(layout.ref_column)
    is_bot = bot.casefold() not in _NO_BOT
    return ListedEntrant(
        name,
        check_bot(check_text(bot, "the bot", limits.BOT_LENGTH)) if is_bot else None,
        check_text(ref, "the ref", limits.REF_LENGTH) if ref else None,
    )


def _check_not_garbled(name: str) -> None:
    """Finds what an earlier program did: a lost letter, or UTF-8 that it read as Windows-1252."""
    if "\ufffd" in name:
        raise InvalidInput("bad-text", f"the name {quoted(name)} has lost a letter; type it again")
    with suppress(UnicodeError):
        meant = name.encode("cp1252").decode()
        if meant != name and re.search("[ÃÄÅÐÑÎÏ]", name) and meant.isprintable():
            raise InvalidInput(
                "bad-text", f"the name {quoted(name)} is garbled, and may mean {quoted(meant)}"
            )
