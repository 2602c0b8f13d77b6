"""The pieces that lie open on the table: board, market and cards."""

import re
from functools import lru_cache

from msgspec import Struct

from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.box import Box
from littletown.aggregate.position.grid import cells_in
from littletown.aggregate.position.state import State
from littletown.aggregate.views.describe import (
    deck_name,
    describe_building,
    describe_card,
    describe_option,
)
from littletown.events.facts import Deck
from littletown.events.goods import Goods, Resource
from littletown.events.moves import Kind


class LotView(Struct, frozen=True):
    cell: str
    tile: str
    owner: str
    text: str


class WorkerView(Struct, frozen=True):
    cell: str
    owner: str


class BoardView(Struct, frozen=True):
    """In `rows`, F is forest, M mountain and L lake. `buildings` are in the order built."""

    id: str
    rows: tuple[str, ...]
    buildings: list[LotView]
    workers: list[WorkerView]


class OfferView(Struct, frozen=True):
    tile: str
    left: int
    cost: Goods
    vp: int
    text: str
    tags: tuple[str, ...]


class CardView(Struct, frozen=True):
    """`cubes` are on the card now. `takes_cubes` is how many it bears once it is in a row.

    `options` say `vp` for points, as programs expect.
    """

    id: str
    kind: Kind
    level: int
    cost: Goods
    vp: int
    text: str
    options: tuple[str, ...]
    cubes: tuple[Resource, ...]
    takes_cubes: int
    name: str = ""


class DeckView(Struct, frozen=True):
    """`name` is the deck's own, such as "Gather II"."""

    deck: Deck
    size: int
    top: CardView | None
    name: str = ""


def board_view(box: Box, id: str, state: State | None) -> BoardView:
    if state is None:
        return BoardView(id, box.rows, [], [])
    return BoardView(
        id,
        box.rows,
        [
            LotView(cell, lot.tile, state.players[lot.owner].name, _offer(box, lot.tile, 0).text)
            for cell, lot in state.lots.items()
        ],
        [
            WorkerView(cell, player.name)
            for player in state.players
            for cell in cells_in(player.working)
        ],
    )


def market_view(state: State) -> list[OfferView]:
    return [_offer(state.box, tile, left) for tile, left in state.market.items()]


def decks_view(state: State) -> list[DeckView]:
    return [
        DeckView(
            deck, len(cards), card_view(state.box, cards[0], ()) if cards else None, deck_name(deck)
        )
        for deck, cards in sorted(state.decks.items(), key=_gather_first)
    ]


def card_name(box: Box, id: str) -> str:
    """The id itself, if it is no card's."""
    return card_names(box.pack, box.variant).get(id, id)


def _gather_first(deck: tuple[Deck, object]) -> tuple[bool, Deck]:
    return deck[0].startswith("build"), deck[0]


@lru_cache(maxsize=4096)
def card_view(box: Box, id: str, cubes: tuple[Resource, ...]) -> CardView:
    card = box.cards[id]
    texts = (describe_option(option, cubes) for option in card.options)
    return CardView(
        id=id,
        kind=card.kind,
        level=card.level,
        cost=card.cost.goods,
        vp=card.vp,
        text=describe_card(card, cubes),
        options=tuple(re.sub("points?", "vp", text) for text in texts),
        cubes=cubes,
        takes_cubes=card.cubes,
        name=card_name(box, id),
    )


@lru_cache(maxsize=4096)
def _offer(box: Box, id: str, left: int) -> OfferView:
    building = box.tiles[id].building
    text = describe_building(building)
    return OfferView(id, left, building.cost.goods, building.vp, text, building.tags)
