"""Writes the output of a real `littletown show` as an SVG of two columns, in a local font."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

ROOT = Path(__file__).parent.parent
COMMAND = ["show", "tests/data/games/standard-3a.txt", "--at", "100", "--as", "Green"]
COLUMNS, GUTTER = 80, 4
WIDE, HIGH, MARGIN = 9, 20, 20
PAPER, INK = "#1b1d23", "#e2e4e9"
FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace"


def shown() -> list[Text]:
    environment = {**os.environ, "COLUMNS": str(COLUMNS), "PYTHONIOENCODING": "utf-8"}
    environment |= {"FORCE_COLOR": "1", "TERM": "xterm-256color", "NO_COLOR": ""}
    output = subprocess.check_output(
        [sys.executable, "-m", "littletown.cli", *COMMAND], cwd=ROOT, env=environment
    )
    prompt = Text.assemble(("$ ", "dim"), f"littletown {' '.join(COMMAND)}")
    return [prompt, *Text.from_ansi(output.decode().rstrip()).split(allow_blank=True)]


def drawn(line: Text, left: int, top: int) -> Iterator[str]:
    for style, segments in groupby(line.render(Console()), key=lambda segment: segment.style):
        text, style = "".join(segment.text for segment in segments), style or Style()
        if style.bgcolor:
            size = f'width="{len(text) * WIDE}" height="{HIGH}"'
            yield f'<rect x="{left}" y="{top}" {size} fill="{hex_of(style.bgcolor)}"/>'
        look = f' fill="{hex_of(style.color)}"' if style.color else ""
        look += ' font-weight="bold"' if style.bold else ""
        look += ' opacity=".6"' if style.dim else ""
        # Each word has its own place and length, so that any font keeps the columns.
        for word in re.finditer(r"\S+", text):
            place = f'x="{left + word.start() * WIDE}" y="{top + 15}"'
            yield f'<text {place} textLength="{len(word[0]) * WIDE}"{look}>{escape(word[0])}</text>'
        left += len(text) * WIDE


def hex_of(colour: Color) -> str:
    return colour.get_truecolor().hex


def picture(lines: list[Text]) -> str:
    gaps = [number for number, line in enumerate(lines) if not line.plain]
    cut = min(gaps, key=lambda number: abs(2 * number - len(lines)))
    columns = [lines[:cut], lines[cut + 1 :]]
    width = 2 * MARGIN + (2 * COLUMNS + GUTTER) * WIDE
    height = 2 * MARGIN + max(map(len, columns)) * HIGH
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        f'font-family="{FONTS}" font-size="15" fill="{INK}" shape-rendering="crispEdges">',
        "<title>A game of Little Town with Artisans, as littletown show prints it</title>",
        f'<rect width="{width}" height="{height}" rx="10" fill="{PAPER}"/>',
    ]
    for index, column in enumerate(columns):
        left = MARGIN + index * (COLUMNS + GUTTER) * WIDE
        parts += [
            "".join(drawn(line, left, MARGIN + row * HIGH)) for row, line in enumerate(column)
        ]
    return "\n".join([*filter(None, parts), "</svg>\n"])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(picture(shown()), encoding="utf-8")
