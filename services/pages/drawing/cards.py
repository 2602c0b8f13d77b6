"""The market's tiles, the artisan cards and their decks, each drawn and in words."""

from functools import lru_cache

from markupsafe import Markup

from littletown.aggregate.packs.tags import MEANINGS
from littletown.aggregate.views.board import CardView, DeckView, OfferView
from littletown.aggregate.views.describe import ROMAN, deck_name
from littletown.events.goods import listed
from littletown.services.files.markup import Attribute, joined, tag
from littletown.services.pages.drawing.buildings import building, title
from littletown.services.pages.drawing.captions import Sign, caption, cost_line, effect_lines
from littletown.services.pages.drawing.shapes import INK, PAPER, label, placed, rect, use

TILE = 110, 138
CARD = 80, 96
DECK = 84, 126
_EDGE = "#b79b6c"
_KINDS = {"gather": ("#2f7d4a", "#eef7e2"), "build": ("#a8501f", "#fdeedd")}


@lru_cache(maxsize=512)
def offer(tile: OfferView) -> Markup:
    name = title(tile.tile) + (f" ×{tile.left}" if tile.left > 1 else "")
    return joined(
        [
            rect(1, 1, 108, 136, PAPER, rx=9, stroke=_EDGE, stroke_width=2),
            rect(2, 2, 106, 26, "#ecdcb4", rx=8),
            caption([cost_line(tile.cost)], 41, 15, 72, 21),
            _points(tile.vp, 77, 0, 32),
            placed(15, 28, building(tile.tile), scale=0.8),
            label(name, 55, 98, min(13.5, 175 / len(name))),
            caption(effect_lines(tile.text), 55, 121, 100, 25),
        ]
    )


def _points(points: int, x: float, y: float, size: float) -> Markup:
    if not points:
        return Markup()
    middle = size / 2
    # Two digits reach past the star, where white alone would be lost on the paper.
    outline: dict[str, Attribute] = {"stroke": INK, "stroke_width": size / 10}
    number = label(points, middle, middle + 1, size * 0.44, "#fff")
    outlined = tag("g", number, paint_order="stroke", stroke_linejoin="round", **outline)
    return placed(x, y, use("vp", 0, 0, size), outlined)


@lru_cache(maxsize=1024)
def card(artisan: CardView | None) -> Markup:
    if artisan is None:
        dashes: dict[str, Attribute] = {
            "stroke": _EDGE,
            "stroke_width": 2,
            "stroke_dasharray": "6 5",
        }
        return rect(1, 1, 78, 94, _EDGE, rx=8, fill_opacity=0.2, **dashes)
    strong, pale = _KINDS[artisan.kind]
    cubes = [Sign("", cube) for cube in artisan.cubes]
    return joined(
        [
            rect(1, 1, 78, 94, pale, rx=8, stroke=strong, stroke_width=2),
            rect(1, 1, 78, 25, strong, rx=8),
            use(artisan.kind, 5, 3, 21),
            label(ROMAN[artisan.level], 39, 14, 16, "#fff"),
            label(artisan.name, 40, 35, min(12, 108 / max(len(artisan.name), 1)), strong),
            caption(effect_lines(artisan.text), 40, 57 if cubes else 67, 72, 31 if cubes else 49),
            rect(14, 74, 52, 19, "#fff", rx=5, stroke=strong) if cubes else None,
            caption([cubes] if cubes else [], 40, 83.5, 48, 18),
        ]
    )


@lru_cache(maxsize=1024)
def deck(pile: DeckView) -> Markup:
    """The top card, with its price and points."""
    if pile.top is None:
        return joined([card(None), label(deck_name(pile.deck), 40, 48, 13, _EDGE)])
    cost = cost_line(pile.top.cost)
    # A card keeps the cubes of the one it replaces, so only the first two levels ask for one.
    if pile.top.takes_cubes >= pile.top.level:
        cost = [*(cost if pile.top.cost else []), Sign("", f"cube{pile.top.takes_cubes}")]
    return joined(
        [
            rect(4, 5, 78, 120, "#ecdcb4", rx=8, stroke=_EDGE, stroke_width=2),
            card(pile.top),
            _points(pile.top.vp, 52, 0, 27),
            caption([cost], 43, 110, 72, 20),
        ]
    )


def tell_offer(tile: OfferView) -> str:
    left = f" ({tile.left} left)" if tile.left > 1 else ""
    effect = f" {_sentence(tile.text)}" if tile.text else ""
    # The usual tags only repeat the cost and the effect.
    kinds = [tag.replace("-", " ") for tag in tile.tags if tag not in MEANINGS]
    tags = f" It is of the {listed(kinds)} kind." if kinds else ""
    return f"{title(tile.tile)}{left}: costs {tile.cost} and scores {tile.vp}.{effect}{tags}"


def tell_card(artisan: CardView | None) -> str:
    if artisan is None:
        return "blank."
    cubes = f" It bears {' and '.join(artisan.cubes)}." if artisan.cubes else ""
    effect = _sentence(artisan.text) + cubes
    return f"{artisan.name}, {artisan.kind.title()} {ROMAN[artisan.level]}. {effect}"


def tell_deck(pile: DeckView) -> str:
    if pile.top is None:
        return f"The {deck_name(pile.deck)} deck is empty."
    top = pile.top
    cube = " and a cube to put on it" if top.takes_cubes >= top.level else ""
    return f"{tell_card(top)} Costs {top.cost}{cube}, and scores {top.vp}. {pile.size} in the deck."


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
