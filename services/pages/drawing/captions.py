"""What a piece costs or does, as the icons and few words that fit on it."""

import re
from typing import NamedTuple

from markupsafe import Markup

from littletown.events.goods import RESOURCES, Goods
from littletown.services.pages.drawing.shapes import label, placed, use

# Each phrase of `aggregate.views.describe` that has a shorter form. `:name` is an icon.
_SHORT = {
    r"(\d+) as cube (\d)": r"\1:cube\2",
    r"(\d+) coins?": r"\1:coins",
    r"(\d+) points?": r"\1:vp",
    r"(\d+) (wood|stone|fish|wheat|any)": r"\1:\2",
    r"\b1(:(?!vp))": r"\1",
    "→": ":arrow",
    r"\bgain ": "+ ",
    "use a space again": ":again again",
    r"up to (\d) times": r"1–\1×",
    "each round: use adjacent buildings": "round :again :house",
    " and terrain": " :grass",
    "each round:": "round",
    "at the end:": "end",
    "per adjacent worker": "/ :worker",
    "per own adjacent building": "/ :house",
    "per adjacent empty cell": "/ :grass",
    "per Gather artisan": "/ :gather",
    "per Build artisan": "/ :build",
    "per artisan": "/ :gather :build",
    "per cube of your commonest kind": "/ :cube1",
    ",": "",
    " or ": "; or ",
}
_ICON = 20
_LINE = 22


class Sign(NamedTuple):
    """A word, an icon, or a number and its icon."""

    text: str
    icon: str = ""

    @property
    def size(self) -> float:
        return 12 if self.text[:1].isalpha() else 16

    @property
    def text_width(self) -> float:
        return len(self.text) * self.size * (0.4 if self.text == "/" else 0.6)

    @property
    def width(self) -> float:
        return self.text_width + (_ICON if self.icon else 2) + 1


def effect_lines(text: str) -> list[list[Sign]]:
    for phrase, short in _SHORT.items():
        text = re.sub(phrase, short, text)
    return [
        [Sign(*word.split(":", 1)) for word in line.split(" ") if word]
        for line in text.split(";")
        if line
    ]


def cost_line(cost: Goods) -> list[Sign]:
    kinds = [kind for kind in (*RESOURCES, "coins") if cost[kind]]
    return [Sign(str(cost[k]) if cost[k] > 1 else "", k) for k in kinds] or [Sign("free")]


def caption(lines: list[list[Sign]], x: float, y: float, width: float, height: float) -> Markup:
    """Centred in the box whose middle is `x` and `y`, as large as fits."""
    if not lines:
        return Markup()

    def scale(rows: list[list[Sign]]) -> float:
        return min(width / max(map(_width, rows)), height / (_LINE * len(rows)), 1.3)

    rows = max(
        ([row for line in lines for row in _wrap(line, most)] for most in (999, 90, 64)), key=scale
    )
    drawn = []
    for number, row in enumerate(rows):
        left, middle = -_width(row) / 2, (number - (len(rows) - 1) / 2) * _LINE
        for sign in row:
            if sign.text:
                drawn.append(label(sign.text, left + sign.text_width / 2, middle, sign.size))
            if sign.icon:
                drawn.append(use(sign.icon, left + sign.text_width, middle - _ICON / 2, _ICON))
            left += sign.width
    return placed(x, y, drawn, scale=scale(rows))


def _width(row: list[Sign]) -> float:
    return sum(sign.width for sign in row)


def _wrap(line: list[Sign], most: float) -> list[list[Sign]]:
    if Sign("/") in line:
        return [line]
    rows: list[list[Sign]] = [[]]
    for sign in line:
        if rows[-1] and _width(rows[-1]) + sign.width > most:
            rows.append([])
        rows[-1].append(sign)
    return rows
