"""Colours that read on a light and on a dark terminal. None is the only sign of anything."""

import re
from collections.abc import Sequence

from littletown.cli.render.page import GLUE, Line
from littletown.events.goods import Goods

GOODS = {
    "wood": "color(137)",
    "stone": "color(103)",
    "fish": "color(38)",
    "wheat": "color(178)",
    "coin": "color(208)",
    "coins": "color(208)",
    "point": "color(170)",
    "points": "color(170)",
}
KINDS = {"gather": "color(71)", "build": "color(173)"}
_PLAYERS = {
    "red": "color(167)",
    "blue": "color(32)",
    "purple": "color(134)",
    "gold": "color(136)",
    "green": "color(29)",
    "yellow": "color(142)",
    "orange": "color(166)",
}
_AMOUNT = re.compile(rf"(\d+ (?:{'|'.join(GOODS)}|any)\b)")


def player_colours(names: Sequence[str]) -> dict[str, str]:
    """A player who is named after a colour gets it."""
    named = {name.lower() for name in names}
    spare = (colour for word, colour in _PLAYERS.items() if word not in named)
    return {name: _PLAYERS.get(name.lower()) or next(spare) for name in names}


def tinted(text: str) -> Line:
    """A building's or card's text, with each amount in its colour."""
    return [
        (part.replace(" ", GLUE), GOODS.get(part.split()[1], "")) if index % 2 else (part, "")
        for index, part in enumerate(_AMOUNT.split(text))
        if part
    ]


def price(cost: Goods) -> Line:
    return tinted(str(cost).replace(" and ", ", ") if cost else "free")
