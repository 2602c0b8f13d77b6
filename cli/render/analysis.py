"""A query's answer and the statistics, for a terminal."""

from collections.abc import Sequence
from decimal import Decimal

from rich.cells import cell_len

from littletown.cli.render.page import GAP, Line, Page, terminal, width_of
from littletown.services.analysis.estimates import Mean, Rate, Wins
from littletown.services.analysis.queries import as_text
from littletown.services.analysis.sections import (
    Section,
    Value,
    figure,
    interval,
    mark,
    method,
    scope,
    sections,
)
from littletown.services.analysis.stats import Stats

_A_PLAN = ["explain_key", "explain_value"]
_VERDICTS = ("red", "", "green")
_TITLES: dict[type, tuple[str, ...]] = {
    Wins: ("", "95%", "n", "exp."),
    Rate: ("95%", "n"),
    Mean: ("",),
}


def print_answer(columns: list[str], rows: list[list[object]]) -> None:
    """No value is cut or wrapped. A table too wide for the terminal is shown row by row."""
    page = Page(terminal())
    if columns == _A_PLAN:
        for line in "".join(str(plan) for _, plan in rows).splitlines():
            page.add([(line, "")])
        page.print()
        return
    texts = [[page.shown(column) for column in columns]]
    texts += [[page.shown(_text(value)) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    too_wide = sum(widths) + GAP * (len(widths) - 1) > page.console.width
    if too_wide and page.console.is_terminal and len(columns) > 1 and rows:
        for number, row in enumerate(texts[1:], 1):
            page.heading([(f"row {number}", "bold")])
            pairs = zip(texts[0], row, strict=True)
            page.table([[(name, "dim")], [(text, "")]] for name, text in pairs)
    else:
        numbers = [all(map(_is_number, column)) for column in zip(*rows, strict=True)]
        lines: list[list[Line]] = [[[(text, "")] for text in row] for row in texts]
        lines[0] = [[(text, "bold")] for text in texts[0]]
        lines.insert(1, [[(page.shown("─") * width, "dim")] for width in widths])
        _grid(page, lines, [index for index, number in enumerate(numbers) if number])
    page.print()


def _is_number(value: object) -> bool:
    return value is None or type(value) in (int, float, Decimal)


def _text(value: object) -> str:
    if isinstance(value, float) and abs(value) >= 0.01:
        return str(round(value, 4))
    return "" if value is None else as_text(value)


def _grid(page: Page, rows: list[list[Line]], right: Sequence[int]) -> None:
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line: Line = []
        for index, cell in enumerate(row):
            padding = (" " * (widths[index] - width_of(cell)), "")
            line += [padding, *cell] if index in right else [*cell, padding]
            line.append((" " * GAP, ""))
        page.add(line)


def print_stats(stats: Stats, top: int) -> None:
    page = Page(terminal())
    page.paragraph([(" ".join(scope(stats)), "bold")])
    for section in sections(stats):
        page.heading([(section.title, "bold")])
        page.paragraph([(section.lead, "dim")])
        rows = section.rows[:top] if top and section.ranked else section.rows
        _section(page, section, rows)
        if more := len(section.rows) - len(rows):
            page.add([(f"and {more:,} more: --top 0 prints all", "dim")])
    if stats.games:
        page.add()
        page.paragraph([(method(stats), "dim")])
    page.print()


def _section(page: Page, section: Section, rows: list[tuple[Value, ...]]) -> None:
    """Each part of a figure has a column of its own, so that the rows line up."""
    columns: list[list[Line]] = []
    right = []
    for name, values in zip(section.header, zip(*rows, strict=True), strict=True):
        if name in ("resources", "coins") and page.width < 100:
            continue
        kind = next((type(value) for value in values if value is not None), str)
        parts = [_parts(page, value) for value in values]
        for index, title in enumerate((name, *_TITLES.get(kind, ()))):
            if kind is not str:
                right.append(len(columns))
            columns.append([[(title, "bold")], *(each[index : index + 1] for each in parts)])
    _grid(page, [list(row) for row in zip(*columns, strict=True)], right)


def _parts(page: Page, value: Value) -> Line:
    if isinstance(value, Wins):
        style = _VERDICTS[value.verdict + 1]
        sample = [(interval(value), "dim"), (f"{value.n:,}", "dim")]
        return [
            (figure(value), style),
            (mark(value), style),
            *sample,
            (f"{value.expected:.0%}", ""),
        ]
    if isinstance(value, Rate):
        return [(figure(value), ""), (interval(value), "dim"), (f"{value.n:,}", "dim")]
    if isinstance(value, Mean):
        return [(figure(value), ""), (interval(value), "dim")]
    return [(page.shown(figure(value)), "")]
