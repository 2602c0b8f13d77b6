"""A picture for each building of the built-in packs, and a made-up one for any other."""

from zlib import crc32

from markupsafe import Markup

from littletown.services.files.markup import tag
from littletown.services.pages.drawing import masonry as m
from littletown.services.pages.drawing.masonry import (
    block,
    disc,
    door,
    emblem,
    gabled,
    hipped,
    shape,
    wall,
    windows,
)
from littletown.services.pages.drawing.shapes import INK, label, placed, use

_PICTURES: dict[str, tuple[Markup, ...]] = {
    "wheat-field": (
        shape("M8 72l10-34h64l10 34z", "#e8c25a"),
        *(emblem("wheat", x, 18, 28) for x in (18, 36, 54)),
        *(emblem("wheat", x, 38, 30) for x in (9, 26, 43, 60)),
    ),
    "bakery": (
        m.chimney(62, 14),
        hipped(20, 40, 60, 20, m.PLASTER, m.THATCH),
        door(68),
        shape("M26 62q0-14 15-14t15 14zm9-12l3 6m5-7l3 6", "#dd9a4a"),
    ),
    "bar": (
        gabled(16, 38, 46, 26, m.TIMBER, m.PLUM),
        door(39, 14, 22),
        shape("M86 48h7v14h-7"),
        block(68, 44, 18, 28, "#f7b733"),
        shape("M67 47q-3-9 5-9q5-5 9 0q9 0 6 9z", m.WHITE),
    ),
    "bookstore": (
        hipped(20, 32, 60, 18, m.STONE, m.MOSS),
        door(70, 11),
        shape("M43 45q-8-6-17-3v20q9-3 17 3q8-6 17-3V42q-9-3-17 3v20", m.WHITE),
    ),
    "brewery": (
        shape("M58 72V42q0-13 11-16V10h7v16q11 3 11 16v30z", "#dd8a45"),
        gabled(14, 40, 42, 22, m.PLASTER, m.MOSS),
        door(28),
        m.barrel(46),
        m.barrel(66),
    ),
    "carpenter": (
        gabled(14, 38, 48, 24, m.TIMBER, m.SLATE),
        door(38, 20, 24),
        emblem("wood", 64, 48, 26),
        emblem("wood", 64, 33, 26),
    ),
    "castle": (
        m.flag(50, 6),
        m.battlements(35, 20, 3),
        m.battlements(23, 40, 5),
        m.battlements(10, 28, 2),
        m.battlements(72, 28, 2),
        door(50, 16, 20),
        shape("M19 42v8m62-8v8"),
    ),
    "cathedral": (
        gabled(34, 36, 32, 18, m.PLASTER, m.PLUM),
        gabled(18, 28, 16, 25, m.STONE, m.PLUM),
        gabled(66, 28, 16, 25, m.STONE, m.PLUM),
        disc(50, 44, 6, "#f2a1c0"),
        door(50, 14),
        shape("M26 36v12m48-12v12"),
    ),
    "church": (
        hipped(40, 48, 44, 16, m.WHITE, m.SLATE),
        gabled(22, 32, 22, 19, m.WHITE, m.SLATE),
        shape("M33 13V2m-4 4h8"),
        disc(33, 41, 4, m.THATCH),
        door(33),
        windows(54, 52, 68),
    ),
    "fair": (
        m.flag(50, 3, m.THATCH),
        wall(18, 44, 64, m.WHITE),
        shape("M10 44q26-8 40-28q14 20 40 28z", m.TILES),
        shape("M36 44q10-12 14-28q4 16 14 28z", m.WHITE),
        shape("M36 72q11-10 14-28q3 18 14 28z", m.DARK),
    ),
    "fishmonger": (
        wall(22, 28, 56, m.PLASTER),
        m.awning(15, 20, 7, "#3b8fbb"),
        wall(18, 60, 64, m.TIMBER),
        emblem("fish", 26, 38, 24),
        emblem("fish", 51, 38, 24),
    ),
    "fountain": (
        wall(45, 28, 10, m.STONE),
        shape("M50 26Q36 0 22 54h7Q38 18 50 30Q62 18 71 54h7Q64 0 50 26z", m.GLASS),
        shape("M36 36h28q-2 9-14 9t-14-9z", m.STONE),
        shape("M14 56q36-10 72 0z", m.WATER),
        shape("M12 56h76l-7 16H19z", m.STONE),
    ),
    "gold-mine": (
        shape("M8 72l14-38l24-20l28 14l18 44z", "#a8987f"),
        wall(32, 38, 34, m.TIMBER),
        wall(38, 44, 22, "#2c2018"),
        emblem("coins", 62, 54),
        emblem("coins", 73, 56),
        emblem("coins", 68, 44),
    ),
    "granary": (
        shape("M64 72V28a11 13 0 0 1 22 0v44zm0-44h22m-22 14h22", m.STONE),
        shape("M14 72V40l8-16l18-9l18 9l8 16v32z", m.TILES),
        block(28, 50, 24, 22, m.PLASTER),
        shape("M28 50l24 22m0-22l-24 22"),
        emblem("wheat", 30, 25, 21),
    ),
    "pawnshop": (
        gabled(16, 36, 44, 24, m.PLASTER, m.SLATE),
        door(46),
        windows(46, 23),
        shape("M60 40h30m-21 0v8m8-8v16m8-16v8"),
        *(disc(x, y, 4.5, "#f7b733") for x, y in ((69, 51), (77, 60), (85, 51))),
    ),
    "pier": (
        shape("M8 56q42-8 84 0v16H8z", m.WATER),
        block(14, 42, 5, 24, m.DARK),
        block(38, 42, 5, 24, m.DARK),
        block(8, 46, 42, 7, m.TIMBER),
        shape("M54 54h36l-7 11H60z", m.TILES),
        shape("M70 54V12l19 36H70m0-26L56 48h14", m.WHITE),
    ),
    "quarry": (
        shape("M8 72V26h18v14h14v16h14v16z", "#a4acb8"),
        shape("M78 72V12h5v60zM48 14h35v5H48z", m.TIMBER),
        shape("M56 19v12"),
        block(48, 31, 16, 12, m.STONE),
        emblem("stone", 55, 52, 22),
    ),
    "residence": (
        m.chimney(64, 10),
        hipped(16, 32, 68, 16, "#f7d3c4", m.SLATE),
        windows(37, 24, 45.5, 67),
        windows(55, 24, 67),
        door(50, 13, 19, m.MOSS),
    ),
    "restaurant": (
        hipped(18, 34, 64, 18, m.PLASTER, m.TILES),
        disc(50, 53, 12, m.WHITE),
        disc(50, 53, 6, m.THATCH),
        shape("M29 42v24m-4-24v7q4 4 8 0v-7M70 66V42q7 6 0 14"),
    ),
    "statue": (
        wall(26, 64, 48, m.STONE),
        block(35, 50, 30, 14, m.STONE),
        shape("M41 50l2-16l-7 4l-2-4l10-11h11l9-13l4 3l-10 17l2 20z", "#7fbfae"),
        disc(49, 16, 6.5, "#7fbfae"),
    ),
    "store": (
        wall(20, 16, 60, m.TIMBER),
        m.awning(15, 26, 7, m.MOSS),
        door(68, 12, 24),
        block(25, 45, 32, 20, m.PLASTER),
        emblem("fish", 26, 47, 16),
        emblem("wheat", 41, 47, 16),
    ),
    "warehouse": (
        shape("M12 72V38q36-34 72 0v34z", m.BRICK),
        wall(26, 44, 30, m.DARK),
        disc(48, 33, 4, m.GLASS),
        m.crate(62, 59),
        m.crate(77, 59),
        m.crate(70, 46),
    ),
    "watchtower": (
        shape("M36 72l4-38h20l4 38z", m.STONE),
        block(34, 19, 32, 15, m.TIMBER),
        shape("M28 19L50 3l22 16z", m.TILES),
        block(43, 23, 14, 6, m.DARK),
        door(50, 10, 15),
        shape("M50 41v7"),
    ),
    "well": (
        wall(30, 26, 5, m.TIMBER),
        wall(65, 26, 5, m.TIMBER),
        shape("M20 30l12-18h36l12 18z", m.TILES),
        shape("M50 30v9"),
        shape("M44 39h12l-2 10h-8z", m.WATER),
        wall(26, 53, 48, m.STONE),
        shape("M26 62h48M42 53v9m16-9v9m-8 0v10"),
    ),
    "workshop": (
        shape("M16 72V38l22-18v18l23-18v18l23-18v52z", m.BRICK),
        door(68, 16, 22),
        emblem("build", 24, 42, 27),
    ),
    "school": (
        block(43, 14, 14, 16, m.WHITE),
        shape("M39 14l11-10l11 10z", m.SLATE),
        hipped(14, 44, 72, 17, m.TILES, m.SLATE),
        disc(50, 21, 3, m.THATCH),
        door(50, 14, 20, m.WHITE),
        windows(52, 23, 68),
    ),
    "museum": (
        gabled(18, 32, 64, 20, "#8a7d70", m.PLASTER),
        *(wall(x, 32, 8, m.WHITE) for x in (18, 37, 55, 74)),
        wall(12, 66, 76, m.STONE),
    ),
    "forge": (
        m.chimney(46, 14),
        hipped(12, 40, 50, 16, "#8d96a3", "#4a4f59"),
        door(36, 24, 24, "#f58a2e"),
        shape("M60 50h32q-2 8-12 8v7l6 7H66l6-7v-7q-10 0-12-8z", "#4a4f59"),
    ),
    "inn": (
        gabled(20, 30, 50, 22, m.PLASTER, m.THATCH),
        shape("M20 50h50M20 30l14 20V30m36 0L56 50V30M70 38h20"),
        block(75, 41, 14, 13, m.TILES),
        door(45),
        windows(35, 40.5),
    ),
    "kiln": (
        m.chimney(45, 14),
        shape("M18 72q0-44 32-44t32 44zm6-26h52", m.BRICK),
        door(50, 22, 20),
        shape("M44 72q-3-7 6-14q9 7 6 14z", "#f7b733"),
    ),
    "mill": (
        shape("M32 72l7-42q11-14 22 0l7 42z", m.PLASTER),
        door(50, 10, 14),
        shape(
            "M50 30L26 6l-7 8l20 16zl24-24l8 7l-20 17zl24 24l7-8l-20-16zL26 54l-8-7l20-17z", m.WHITE
        ),
        disc(50, 30, 3.5, m.TILES),
    ),
    "sawmill": (
        wall(18, 30, 5, m.TIMBER),
        wall(77, 30, 5, m.TIMBER),
        shape("M10 32l12-16h56l12 16z", m.MOSS),
        shape("M33 60l3-7l-2-6l7-1l2-7l7 3l7-3l2 7l7 1l-2 6l3 7z", m.STONE),
        block(10, 59, 80, 11, "#a2622f"),
    ),
    "smokehouse": (
        m.chimney(56, 14),
        gabled(26, 38, 48, 24, "#8a5a34", "#4a4f59"),
        block(33, 44, 34, 22, m.PLASTER),
        emblem("fish", 39, 44, 22),
    ),
}
_WALLS = (m.PLASTER, m.TIMBER, m.STONE, m.BRICK)
_ROOFS = (m.TILES, m.SLATE, m.THATCH, m.MOSS, m.PLUM)


def _outlined(parts: tuple[Markup, ...]) -> Markup:
    shadow = tag("ellipse", cx=50, cy=72, rx=45, ry=4, fill=INK, opacity=".16")
    return shadow + tag(
        "g", parts, stroke=INK, stroke_width=1.8, stroke_linejoin="round", stroke_linecap="round"
    )


def building_symbols() -> list[Markup]:
    return [
        tag("symbol", _outlined(parts), id=f"tile-{tile}", viewBox="0 0 100 78")
        for tile, parts in _PICTURES.items()
    ]


def building(tile: str) -> Markup:
    """100 wide and 78 high."""
    if tile in _PICTURES:
        return use(f"tile-{tile}", 0, 0, 100, 78)
    number = crc32(tile.encode())
    body = (gabled, hipped)[number // 20 % 2](
        18, 36, 64, 24, _WALLS[number % 4], _ROOFS[number % 5]
    )
    parts = (body, door(72, 11), block(23, 44, 38, 20, m.WHITE))
    return placed(0, 0, _outlined(parts), label(tile[:3].title(), 42, 54, 16))


def title(id: str) -> str:
    """A building's or objective's id, as a name."""
    return id.replace("-", " ").capitalize()
