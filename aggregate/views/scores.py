"""Where each point came from."""

from msgspec import Struct

from littletown.aggregate.position.box import Box
from littletown.aggregate.position.state import Player
from littletown.aggregate.views.board import card_name
from littletown.events.facts import ScoredFor

SOURCES: dict[ScoredFor, str] = {
    "build": "building",
    "building": "using buildings",
    "artisan": "new artisans",
    "card": "using artisans",
    "objective": "objectives",
    "round_end": "round ends",
    "hunger": "hunger",
    "building_end": "buildings at the end",
    "card_end": "artisans at the end",
    "coins": "coins at the end",
}
_OF_CARDS = ("artisan", "card", "card_end")
_ORDER = {source: index for index, source in enumerate(SOURCES)}


class PointsView(Struct, frozen=True):
    """All the points that one building, card or objective (`what`) gave in one way.

    `name` is a card's name, and empty for anything else.
    """

    source: ScoredFor
    what: str
    points: int
    name: str = ""


def breakdown(player: Player, box: Box | None = None) -> list[PointsView]:
    """In the order of `SOURCES`. It adds up to the score. With a `box`, cards are named."""
    totals: dict[tuple[ScoredFor, str], int] = {}
    for fact in player.points:
        totals[fact.why, fact.what] = totals.get((fact.why, fact.what), 0) + fact.points
    rows = [
        PointsView(why, what, points, card_name(box, what) if box and why in _OF_CARDS else "")
        for (why, what), points in totals.items()
    ]
    return sorted(rows, key=lambda row: _ORDER[row.source])
