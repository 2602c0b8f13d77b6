"""The board: terrain, buildings and workers."""

from functools import lru_cache

from markupsafe import Markup

from littletown.aggregate.views.view import View
from littletown.events.cells import CELLS, COLUMNS, ROWS
from littletown.services.files.markup import Attribute, joined, tag
from littletown.services.pages.drawing.buildings import building
from littletown.services.pages.drawing.captions import caption, effect_lines
from littletown.services.pages.drawing.owners import Owner, house, worker
from littletown.services.pages.drawing.shapes import PAPER, label, placed, rect, use

# static/board.css lays the cells' buttons over these same measures.
CELL, FRAME = 100, 22
WIDTH, HEIGHT = len(COLUMNS) * CELL + 2 * FRAME, len(ROWS) * CELL + 2 * FRAME
TERRAIN = {"F": "forest", "M": "mountain", "L": "lake"}


def pieces(view: View, owners: dict[str, Owner]) -> Markup:
    """The buildings and workers, to draw over `land`."""
    drawn = [
        placed(*_corner(lot.cell), _lot(lot.tile, lot.text, owners[lot.owner]))
        for lot in view.board.buildings
    ]
    if view.turn.cell:
        ring = rect(3, 3, 94, 94, "none", rx=14, stroke="#fff", stroke_width=6)
        drawn.append(placed(*_corner(view.turn.cell), ring))
    drawn += [placed(*_corner(cell), _tick()) for cell in view.turn.used]
    drawn += [placed(*_corner(w.cell), _standing(owners[w.owner])) for w in view.board.workers]
    return joined(drawn)


def marks(touched: dict[str, Owner]) -> Markup:
    """A dashed ring round each cell, in the colour of the player who did something there."""
    return joined(placed(*_corner(cell), _mark(owner)) for cell, owner in touched.items())


def _mark(owner: Owner) -> Markup:
    ring: dict[str, Attribute] = {"rx": 12, "stroke_width": 7}
    return tag(
        "g",
        rect(1, 1, 98, 98, "none", stroke="#fff", **ring),
        rect(1, 1, 98, 98, "none", stroke=owner.colour, stroke_dasharray="14 9", **ring),
        class_="mark",
    )


def _corner(cell: str) -> tuple[int, int]:
    return FRAME + COLUMNS.index(cell[0]) * CELL, FRAME + ROWS.index(cell[1]) * CELL


@lru_cache(maxsize=16)
def land(rows: tuple[str, ...]) -> Markup:
    drawn = [
        rect(0, 0, WIDTH, HEIGHT, "#7a5230", rx=18),
        rect(FRAME, FRAME, WIDTH - 2 * FRAME, HEIGHT - 2 * FRAME, "#b3d77c"),
    ]
    for number, (cell, ground) in enumerate(zip(CELLS, "".join(rows), strict=True)):
        x, y = _corner(cell)
        if number % 2:
            drawn.append(rect(x, y, CELL, CELL, "#a7cf70"))
        if ground in TERRAIN:
            drawn.append(use(TERRAIN[ground], x, y, CELL))
        else:
            plant = "tuft" if number % 5 else "daisy"
            drawn.append(use(plant, x + 8 + number * 37 % 64, y + 8 + number * 53 % 64, 18))
    for n, column in enumerate(COLUMNS):
        drawn += [label(column, FRAME + 50 + n * CELL, y, 16, PAPER) for y in (11, HEIGHT - 11)]
    for n, row in enumerate(ROWS):
        drawn += [label(row, x, FRAME + 50 + n * CELL, 16, PAPER) for x in (11, WIDTH - 11)]
    return joined(drawn)


@lru_cache(maxsize=1024)
def _lot(tile: str, text: str, owner: Owner) -> Markup:
    signs = [sign for line in effect_lines(text) for sign in line]
    return joined(
        [
            rect(4, 4, 92, 92, PAPER, rx=10, stroke=owner.colour, stroke_width=4),
            placed(12, 7, building(tile), scale=0.82)
            if signs
            else placed(4, 16, building(tile), scale=0.92),
            caption([signs] if signs else [], 50, 81, 84, 22),
            placed(-1, -1, house(owner), scale=1.1),
        ]
    )


def _standing(owner: Owner) -> Markup:
    shadow = tag("ellipse", cx=50, cy=88, rx=32, ry=6, fill="#3b2a1e", opacity=0.3)
    return joined([shadow, placed(16, 6, worker(owner), scale=1.7)])


def _tick() -> Markup:
    return joined(
        [
            tag("circle", cx=84, cy=16, r=13, fill="#1f7a3f", stroke="#fff", stroke_width=2),
            tag("path", d="M77 16l5 5l9-10", fill="none", stroke="#fff", stroke_width=3.5),
        ]
    )
