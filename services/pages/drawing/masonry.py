"""The parts that buildings are made of, on a plot 100 wide whose ground is at 72."""

from markupsafe import Markup

from littletown.services.files.markup import joined, tag

GROUND = 72
PLASTER, TIMBER, STONE, BRICK = "#fbeccb", "#c98f54", "#c3c8cf", "#d98662"
TILES, SLATE, THATCH, MOSS, PLUM = "#d1553f", "#56708f", "#e3b655", "#5c9a68", "#93609c"
DARK, GLASS, WATER, WHITE = "#5a3a22", "#bfe6f5", "#5bb8e0", "#ffffff"


def shape(path: str, fill: str = "none") -> Markup:
    return tag("path", d=path, fill=fill)


def disc(x: float, y: float, radius: float, fill: str) -> Markup:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill)


def block(x: float, y: float, width: float, height: float, fill: str) -> Markup:
    return shape(f"M{x} {y}h{width}v{height}h{-width}z", fill)


def wall(x: float, top: float, width: float, fill: str) -> Markup:
    return block(x, top, width, GROUND - top, fill)


def gabled(x: float, top: float, width: float, rise: float, fill: str, roof: str) -> Markup:
    """Walls under a pointed roof."""
    half = width / 2 + 5
    return wall(x, top, width, fill) + shape(f"M{x - 5} {top}l{half} {-rise}l{half} {rise}z", roof)


def hipped(x: float, top: float, width: float, rise: float, fill: str, roof: str) -> Markup:
    """Walls under a roof with a level ridge."""
    outline = f"M{x - 5} {top}l11 {-rise}h{width - 12}l11 {rise}z"
    return wall(x, top, width, fill) + shape(outline, roof)


def battlements(x: float, top: float, teeth: int) -> Markup:
    """A stone wall, 12 wide for each tooth but the last."""
    return shape(f"M{x} {GROUND}V{top}{'h6v6h6v-6' * (teeth - 1)}h6V{GROUND}z", STONE)


def door(middle: float, width: float = 12, height: float = 18, fill: str = DARK) -> Markup:
    half = width / 2
    return shape(
        f"M{middle - half} {GROUND}v{half - height}a{half} {half} 0 0 1 {width} 0V{GROUND}z", fill
    )


def windows(y: float, *lefts: float) -> Markup:
    return joined(block(x, y, 9, 9, GLASS) for x in lefts)


def awning(x: float, y: float, stripes: int, fill: str) -> Markup:
    return joined(
        shape(f"M{x + 10 * n} {y}h10v9a5 5 0 0 1-10 0z", WHITE if n % 2 else fill)
        for n in range(stripes)
    )


def chimney(x: float, top: float) -> Markup:
    puffs = tag("g", disc(x + 7, top - 6, 3.5, WHITE), stroke="#a9a39a")
    return block(x, top, 9, 24, BRICK) + puffs


def flag(x: float, y: float, fill: str = TILES) -> Markup:
    return shape(f"M{x} {y + 14}v-14l12 4l-12 4", fill)


def emblem(symbol: str, x: float, y: float, size: float = 18) -> Markup:
    return tag("use", href=f"#{symbol}", x=x, y=y, width=size, height=size, stroke="none")


def barrel(x: float) -> Markup:
    return shape(f"M{x} 72q-4-10 0-20h14q4 10 0 20zm-1-6h16m-16-8h16", TIMBER)


def crate(x: float, y: float) -> Markup:
    return block(x, y, 13, 13, THATCH) + shape(f"M{x} {y}l13 13m0-13l-13 13")
