"""Where the entrants stand among a sheet's rows, and what was left out to find them."""

from dataclasses import dataclass, field

from littletown.events.errors import quoted
from littletown.events.goods import counted, listed
from littletown.services.files.entrants import columns, titles
from littletown.services.files.entrants.columns import column_of, heading_key
from littletown.services.files.entrants.headings import holds
from littletown.services.files.entrants.markers import without_markers
from littletown.services.files.entrants.rows import SheetRow, taken_for
from littletown.services.files.entrants.sections import is_section_heading

_HEADER_WITHIN_ROWS = 50
_MAY_BE_A_NAME = ("player", "entrant", "participant")
_MORE_LIKELY_A_NAME = ("nick", "nev")
_NO_DOUBT = ". A header `name` above the first name leaves no doubt"
_SUBTITLE = "a subtitle, and the names below it for entrants"


@dataclass
class Layout:
    rows: list[SheetRow]
    header: SheetRow | None = None
    name_columns: list[int] = field(default_factory=lambda: [0])
    bot_column: int | None = None
    ref_column: int | None = None
    notes: list[str] = field(default_factory=list)

    def name(self, row: SheetRow) -> str:
        return " ".join(filter(None, map(row.cell, self.name_columns)))

    def skip(self, rows: list[SheetRow], what: str) -> None:
        numbers = {row.number for row in rows}
        self.rows = [row for row in self.rows if row.number not in numbers]
        self.notes += taken_for(what, rows)


def find_layout(splits: list[list[SheetRow]], name_column: str | None) -> Layout:
    """The right split is the one that shows a header. With none, it is a bare list of names."""
    # Of splits that are otherwise alike, take the one that splits most. That way a second cell
    # is refused as such, and is never taken for a part of the name.
    splits = sorted(splits, key=lambda rows: -sum(len(row.cells) > 1 for row in rows))
    headed = [(header, rows) for rows in splits if (header := find_header(rows, name_column))]
    if headed:
        header, rows = max(headed, key=lambda pair: (_has_bots(pair[0]), len(pair[0].cells)))
        return _under_header(header, rows, name_column)
    if name_column is not None and splits[0]:
        header, rows = _widest_row(splits[0])
        raise columns.which_column(header, rows, f"no column is headed {quoted(name_column)}.")
    return _bare_list(splits[0])


def find_header(rows: list[SheetRow], name_column: str | None) -> SheetRow | None:
    top = rows[:_HEADER_WITHIN_ROWS]
    if name_column is not None:
        named = [row for row in top if column_of(row, heading_key(name_column)) is not None]
        return max(named, key=_likeness_to_a_header, default=None)
    candidates = [row for n, row in enumerate(top) if _may_be_a_header(row, top[:n])]
    return max(candidates, key=_likeness_to_a_header, default=None)


def _may_be_a_header(row: SheetRow, above: list[SheetRow]) -> bool:
    """Someone may be called "Player" or "Nick", and then those above are not a title."""
    under_titles = all(map(titles.title_signs, above))
    if column_of(row, *columns.PREFERRED) is not None:
        return under_titles or heading_key(row.text) not in _MAY_BE_A_NAME
    if not any(map(holds, row.cells[:200])) or heading_key(row.text) in _MORE_LIKELY_A_NAME:
        return False
    if len(row.filled) == 1:
        title_then_gap = len(above) == 1 and row.number > above[0].number + 1
        return under_titles or title_then_gap
    return all(len(each.filled) < len(row.filled) or each.filled[0][-1] == ":" for each in above)


def _likeness_to_a_header(row: SheetRow) -> tuple[int, ...]:
    """A title such as "Players", or a label such as "Name:, Spring Cup", may stand above it."""
    filled = row.filled
    label = filled[0].endswith(":") and not filled[-1].endswith(":")
    named = column_of(row, "name") is not None
    preferred = column_of(row, *columns.PREFERRED) is not None
    return _has_bots(row), not label, named, len(filled), preferred


def _has_bots(header: SheetRow) -> bool:
    return column_of(header, "bot", "bots") is not None


def _under_header(header: SheetRow, rows: list[SheetRow], name_column: str | None) -> Layout:
    wanted = heading_key(name_column or "name")
    columns.check_distinct(header, wanted, "bot", "ref")
    layout = Layout(rows, header)
    above = rows[: rows.index(header)]
    # Sorting a sheet can move its header in among the names.
    layout.skip(above, "a title" + ("" if all(map(titles.title_signs, above)) else _NO_DOUBT))
    layout.rows = layout.rows[1:]
    layout.skip([row for row in layout.rows if row.cells == header.cells], "the header again")
    if name_column is None:
        layout.name_columns = columns.name_columns(header, layout.rows)
    else:
        layout.name_columns = [column_of(header, wanted) or 0]
    layout.bot_column = column_of(header, "bot", "bots")
    layout.ref_column = column_of(header, "ref")
    used = [header.cells[column] for column in layout.name_columns]
    if len(used) > 1:
        layout.notes.append(f"the names were joined from the columns {listed(map(quoted, used))}")
    elif heading_key(used[0]) not in columns.PREFERRED or sum(map(_names, header.cells)) > 1:
        layout.notes.append(f"the names were read from under the heading {quoted(used[0])}")
    _skip_what_is_no_entrant(layout)
    return layout


def _names(heading: str) -> bool:
    return holds(heading) is not None


def _bare_list(rows: list[SheetRow]) -> Layout:
    layout = Layout(rows)
    title, doubtful = titles.title_of_a_list(rows)
    layout.skip(title, f"a title{_NO_DOUBT}")
    layout.rows = _without_margin(layout.rows)
    _skip_what_is_no_entrant(layout)
    # Numbers in a column of their own leave it empty.
    layout.rows = rows = _without_margin(layout.rows)
    if rows and (doubtful or holds(rows[0].text)):
        first = [row for row in rows[:1] if not doubtful or row.number == doubtful[0].number]
        layout.notes += taken_for(f"a name{_NO_DOUBT}", first)
    if 2 * sum(len(row.filled) > 1 for row in rows) > len(rows):
        header, below = _widest_row(rows)
        raise columns.which_column(
            header,
            below,
            f"row {header.number}: no column is clearly the name. If this row is an entrant, add"
            " the header `name,bot`, and put double quotes around a name with a comma in it.",
        )
    return layout


def _skip_what_is_no_entrant(layout: Layout) -> None:
    _strip_markers(layout)
    # Only a bare list can have its names one column on, beside their numbers.
    name = layout.name if layout.header else lambda row: row.filled[0]
    layout.skip(
        [row for row in titles.footer(layout.rows, name) if not _is_entered(layout, row)],
        "a footer",
    )
    unused = [row for row in layout.rows if not name(row) and row.text.rstrip(".)").isdigit()]
    layout.skip([row for row in unused if not row.cell(layout.ref_column)], "an unused number")
    subtitles = [row for row in layout.rows if len(row.filled) == 1 and row.text.endswith(":")]
    if 2 * len(subtitles) < len(layout.rows):
        layout.skip(subtitles, _SUBTITLE)
    sections = [row for row in layout.rows if is_section_heading(name(row) or row.text)]
    layout.skip([row for row in sections if not _is_entered(layout, row)], _SUBTITLE)


def _is_entered(layout: Layout, row: SheetRow) -> bool:
    """A row with a bot, or with only a ref, is an entrant's whatever its name looks like."""
    bot, ref = row.cell(layout.bot_column), row.cell(layout.ref_column)
    return bool(bot and not bot.isdigit()) or (row.filled == [ref] and " " not in ref)


def _strip_markers(layout: Layout) -> None:
    bare = without_markers(layout.rows, layout.name_columns[0])
    if not bare:
        return
    if not layout.header:
        # Beside other cells, a number may begin a date or an address under an unknown header.
        if any(len(row.filled) > 1 for row in bare.values()):
            return
        first, last = min(bare), max(bare)
        layout.skip([row for row in layout.rows if row.number < first], "a title")
        below = [row for row in layout.rows if row.number > last]
        if below and below[0].number > last + 1:
            layout.skip(below, "a footer")
    unused = [row for row in layout.rows if row.number in bare and not bare[row.number].filled]
    layout.notes.append(f"the number or bullet was taken off {counted(len(bare), 'row')}")
    layout.skip(unused, "an unused place in the list")
    unmarked = [row for row in layout.rows if row.number not in bare and layout.name(row)]
    layout.rows = [bare.get(row.number, row) for row in layout.rows]
    footer = titles.footer(layout.rows, layout.name)
    names = [row for row in unmarked if row not in footer and not row.text.endswith(":")]
    names = [row for row in names if not is_section_heading(row.text)]
    layout.notes += taken_for("a name, though it has no number or bullet", names)


def _widest_row(rows: list[SheetRow]) -> tuple[SheetRow, list[SheetRow]]:
    """The likeliest header when none is known, and the rows below it."""
    header = max(rows[:_HEADER_WITHIN_ROWS], key=lambda row: len(row.filled))
    return header, rows[rows.index(header) + 1 :]


def _without_margin(rows: list[SheetRow]) -> list[SheetRow]:
    """A list need not start in the first column."""
    margin = min((row.cells.index(row.filled[0]) for row in rows), default=0)
    return [SheetRow(row.number, row.cells[margin:]) for row in rows]
