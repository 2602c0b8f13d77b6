"""Lines of styled text, measured in terminal cells. No text is ever read as markup.

Rich's own tables would take a fifth of the time that `show` has.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from littletown.cli.streams import as_shown

Span = tuple[str, str]
"""Text and its style."""
Line = list[Span]

GLUE = "\u00a0"
"""A space at which no line is broken."""
NARROWEST = 40
WIDEST = 111
GAP = 2


def terminal(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def glued(text: str) -> str:
    return text.replace(" ", GLUE)


def width_of(line: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in line)


class Page:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.width = max(NARROWEST, min(console.width, WIDEST))
        self.coloured = console.color_system in ("256", "truecolor") and not console.no_color
        self.lines: list[Line] = []

    def shown(self, text: str) -> str:
        if text.isascii() and text.isprintable():
            return text
        parts = text.replace("\n", " ").split(GLUE)
        return GLUE.join(as_shown(part, self.console.encoding) for part in parts)

    def cut(self, text: str, width: int) -> str:
        text = self.shown(text)
        if cell_len(text) <= width:
            return text
        return chop_cells(text, max(2, width - 1))[0] + self.shown("…")

    def centred(self, text: str, width: int) -> str:
        text = self.cut(text, width)
        spare = width - cell_len(text)
        return " " * (spare // 2) + text + " " * (spare - spare // 2)

    def add(self, line: Iterable[Span] = ()) -> None:
        """One line as it is."""
        self.lines.append(self._shown(line))

    def paragraph(self, line: Iterable[Span], indent: int = 0, hang: int = 0) -> None:
        """`hang` is how much further than the first the other lines are indented."""
        parts = _wrapped(self._shown(line), self.width - indent, self.width - indent - hang)
        for number, part in enumerate(parts):
            self.lines.append([(" " * (indent + (hang if number else 0)), ""), *part])

    def heading(self, line: Iterable[Span]) -> None:
        self.add()
        self.paragraph(line)
        spare = self.width - width_of(self.lines[-1]) - 1
        if spare > 0:
            self.lines[-1].append((" " + self.shown("─") * spare, "dim"))

    def table(self, rows: Iterable[Sequence[Line]], right: Sequence[int] = ()) -> None:
        """The columns in `right` are numbers. What is too wide wraps within its column."""
        cells = [[self._shown(cell) for cell in row] for row in rows]
        widths = [max(1, *map(width_of, column)) for column in zip(*cells, strict=True)]
        room = self.width - GAP * len(widths)
        while sum(widths) > room and max(widths) > 2:
            # The last column is prose, so it is narrowed first.
            prose = len(widths) - 1 not in right and widths[-1] > room // 3
            widths[-1 if prose else widths.index(max(widths))] -= 1
        for row in cells:
            wrapped = [_wrapped(cell, n, n) for cell, n in zip(row, widths, strict=True)]
            for parts in zip_longest(*wrapped, fillvalue=Line()):
                line: Line = []
                for index, part in enumerate(parts):
                    padding = (" " * (widths[index] - width_of(part)), "")
                    line.append((" " * GAP, ""))
                    line += [padding, *part] if index in right else [*part, padding]
                self.lines.append(line)

    def print(self) -> None:
        segments = []
        for line in self.lines:
            while line and not line[-1][0].strip() and " on " not in line[-1][1]:
                line.pop()
            for text, style in line:
                segments.append(Segment(text.replace(GLUE, " "), Style.parse(style or "none")))
            segments.append(Segment.line())
        self.console.print(Segments(segments), crop=False)

    def _shown(self, line: Iterable[Span]) -> Line:
        return [(self.shown(text), style) for text, style in line]


def _wrapped(line: Line, first: int, others: int) -> list[Line]:
    if width_of(line) <= first:
        return [line]
    lines: list[Line] = [[]]
    room = first
    for word in _words(line):
        length = width_of(word)
        if word[0][0].startswith(" "):
            if lines[-1]:
                lines[-1] += word
                room -= length
            continue
        for text, style in word:
            for piece in chop_cells(text, others) if length > others else [text]:
                if lines[-1] and (cell_len(piece) if length > others else length) > room:
                    while lines[-1] and lines[-1][-1][0].startswith(" "):
                        lines[-1].pop()
                    lines.append([])
                    room = others
                lines[-1].append((piece, style))
                room -= cell_len(piece)
            length -= cell_len(text)
    if room < 0 and lines[-1][-1][0].startswith(" "):
        lines[-1].pop()
    return lines


def _words(line: Line) -> list[Line]:
    """Words and the runs of spaces between them. A word may change its style midway."""
    words: list[Line] = []
    for text, style in line:
        for piece in re.findall(" +|[^ ]+", text):
            if words and words[-1][0][0].startswith(" ") == piece.startswith(" "):
                words[-1].append((piece, style))
            else:
                words.append([(piece, style)])
    return words
