"""The board: tiles of colour where there is colour, and a ruled grid where there is none."""

import unicodedata

from littletown.aggregate.views.view import View
from littletown.cli.render.colours import player_colours
from littletown.cli.render.page import Line, Page, Span
from littletown.events.cells import COLUMNS, ROWS

_MARGIN_WIDTH = 3
# Each terrain's sign, what it gives, and its style.
_TERRAIN = {
    "F": ("♣", "wood", "color(114) on color(22)"),
    "M": ("▲", "stone", "color(254) on color(241)"),
    "L": ("≈", "fish", "color(153) on color(25)"),
}
# Neighbours differ in shade, so that two of them never run into one.
_GRASS = ("color(150)", "color(114)")
_WALLS = ("color(230)", "color(223)")

Face = tuple[Span, Span]
"""A cell's upper and lower line."""


def draw_town(page: Page, view: View) -> None:
    step = (page.width - _MARGIN_WIDTH - 1) // len(COLUMNS)
    width = step if page.coloured else step - 1
    faces = _faces(page, view, width)
    letters = "".join(page.centred(column, step) for column in COLUMNS)
    page.add([(" " * (_MARGIN_WIDTH + (not page.coloured)) + letters.rstrip(), "dim")])
    for row in ROWS:
        _rule(page, "┌┬┐" if row == ROWS[0] else "├┼┤", step)
        for half in (0, 1):
            line: Line = [(f"{' ' if half else row:^{_MARGIN_WIDTH}}", "dim")]
            for column in COLUMNS:
                text, style = faces[column + row][half]
                text = page.centred(text, width)
                if page.coloured:
                    line.append((text, style))
                else:
                    line += [("│", "dim"), (text, _without_ground(style))]
            page.add(line if page.coloured else [*line, ("│", "dim")])
    _rule(page, "└┴┘", step)


def _short_names(page: Page, view: View, width: int) -> dict[str, str]:
    """The starts of the names if they tell the players apart, and else their seats' numbers."""
    names = [player.name for player in view.players]
    starts = [page.cut(name, width) for name in names]
    if len(set(starts)) < len(names) or not all(_is_steady(start) for start in starts):
        starts = [f"#{seat}" for seat in range(1, len(names) + 1)]
    return dict(zip(names, starts, strict=True))


def _is_steady(text: str) -> bool:
    """Terminals disagree on the width of emoji and marks, and may mirror a right-to-left line."""
    return "?" not in text and all(
        char.isascii()
        or (
            unicodedata.category(char)[0] in "LNP"
            and unicodedata.bidirectional(char)[0] not in "RA"
        )
        for char in text
    )


def _faces(page: Page, view: View, width: int) -> dict[str, Face]:
    colours = player_colours([player.name for player in view.players])
    names = _short_names(page, view, width)
    faces: dict[str, Face] = {}
    shade = {}
    for y, (row, terrains) in enumerate(zip(ROWS, view.board.rows, strict=True)):
        for x, (column, terrain) in enumerate(zip(COLUMNS, terrains, strict=True)):
            cell = column + row
            shade[cell] = (x + y) % 2
            if terrain in _TERRAIN:
                sign, gives, style = _TERRAIN[terrain]
                faces[cell] = (" ".join(sign * min(3, (width + 1) // 2)), style), (gives, style)
            else:
                style = f"color(65) on {_GRASS[shade[cell]]}"
                faces[cell] = (cell if page.coloured else "", style), ("", style)
    for lot in view.board.buildings:
        tile = lot.tile if len(lot.tile) <= width else lot.tile.replace("-", "")
        if len(tile) > width:
            tile = lot.tile.split("-")[0][:width]
        faces[lot.cell] = (
            (tile, f"bold color(235) on {_WALLS[shade[lot.cell]]}"),
            (names[lot.owner], f"color(231) on {colours[lot.owner]}"),
        )
    for worker in view.board.workers:
        ground = f"on {_GRASS[shade[worker.cell]]}"
        figure = "►(●)" if worker.cell == view.turn.cell else "(●)"
        faces[worker.cell] = (
            (figure, f"bold {colours[worker.owner]} {ground}"),
            (names[worker.owner], f"bold color(235) {ground}"),
        )
    return faces


def _without_ground(style: str) -> str:
    return "bold" if style.startswith("bold") else ""


def _rule(page: Page, corners: str, step: int) -> None:
    if not page.coloured:
        left, middle, right = tuple(corners)
        inner = middle.join(["─" * (step - 1)] * len(COLUMNS))
        page.add([(f"{' ' * _MARGIN_WIDTH}{left}{inner}{right}", "dim")])
