"""Which columns under a header make up the name."""

from littletown.events.errors import InvalidInput, quoted
from littletown.events.text import name_key
from littletown.services.files.entrants.doubt import Doubt, InDoubt, Suggestion
from littletown.services.files.entrants.headings import Holds, holds
from littletown.services.files.entrants.rows import SheetRow

_WHOSE = ("player", "entrant", "participant")
PREFERRED = (
    *("name", "names"),
    *(f"{whose} name" for whose in (*_WHOSE, "full", "your", "display")),
    "nickname",
    *_WHOSE,
    *("players", "entrants", "participants"),
)
"""Of several columns that could be the name, the first of these is taken without asking."""


def heading_key(heading: str) -> str:
    return name_key(heading.replace("_", " ")).rstrip(":")


def column_of(header: SheetRow, *headings: str) -> int | None:
    keys = [heading_key(cell) for cell in header.cells]
    return next((keys.index(heading) for heading in headings if heading in keys), None)


def name_columns(header: SheetRow, rows: list[SheetRow]) -> list[int]:
    """One column, or those of a split name with the given name first."""
    found: dict[Holds | None, list[int]] = {kind: [] for kind in (*Holds, None)}
    for column, heading in enumerate(header.cells):
        found[holds(heading)].append(column)
    split = _split_name(found, rows)
    preferred = column_of(header, *PREFERRED)
    if preferred is not None and preferred not in split:
        # An optional nickname, or a player's number, gives way to a column that has real names.
        cells = [row.cell(preferred) for row in rows if len(row.filled) > 1]
        patchy = not all(cells) and preferred in found[Holds.NICKNAME]
        numbers = cells and all(map(str.isdigit, cells))
        if not (patchy or numbers):
            return [preferred]
    if split and not found[Holds.FULL_NAME]:
        return split
    for kinds in (
        (Holds.FULL_NAME,),
        (Holds.NAME,),
        (Holds.PERSON,),
        (Holds.NICKNAME, Holds.GIVEN_NAME, Holds.FAMILY_NAME),
    ):
        columns = [column for kind in kinds for column in found[kind]]
        # Sign-up forms put the e-mail address under `Username`.
        if len(columns) == 1 and not _has_addresses(columns[0], header, rows):
            return columns
        if columns:
            break
    raise which_column(header, rows, f"row {header.number}: no column is clearly the name.")


def check_distinct(header: SheetRow, *headings: str) -> None:
    keys = [heading_key(cell) for cell in header.cells]
    for heading in headings:
        if keys.count(heading) > 1:
            raise InvalidInput(
                "bad-header", f"row {header.number} has two columns {quoted(heading)}"
            )


def which_column(header: SheetRow, rows: list[SheetRow], problem: str) -> InDoubt:
    choices = [
        Suggestion(heading, [row.cell(column) for row in rows[:3] if row.cell(column)])
        for column, heading in enumerate(header.cells[:100])
        if heading
    ]
    question = f"{problem} Which of these headings has the names?"
    return InDoubt(Doubt("name_column", "unnamed-column", question, choices))


def _split_name(found: dict[Holds | None, list[int]], rows: list[SheetRow]) -> list[int]:
    given, family, plain = found[Holds.GIVEN_NAME], found[Holds.FAMILY_NAME], found[Holds.NAME]
    if len(plain) == 1 and bool(given) != bool(family):
        half = (given or family)[0]
        both = [row for row in rows if row.cell(half) and row.cell(plain[0])]
        repeats = sum(_has_words(row.cell(plain[0]), row.cell(half)) for row in both)
        if 2 * repeats >= len(both):
            return []
        given, family = given or plain, family or plain
    if len(given) == 1 and 1 <= len(family) <= 2:
        return [*given, *found[Holds.PARTICLE], *family]
    return []


def _has_addresses(column: int, header: SheetRow, rows: list[SheetRow]) -> bool:
    addresses = sum("@" in row.cell(column)[1:] for row in rows)
    return len(header.filled) > 1 and 2 * addresses > len(rows)


def _has_words(whole: str, part: str) -> bool:
    return f" {name_key(part)} " in f" {name_key(whole.replace(',', ' '))} "
