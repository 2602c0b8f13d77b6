"""A pack: all the numbers of a game, with every `extends` resolved. A game pins one by its hash.

Entries are lists and not tables, because canonical JSON sorts keys and their order counts.
"""

import unicodedata
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from littletown.events.canonical import digest, encode
from littletown.events.goods import Goods
from littletown.events.moves import Kind
from littletown.events.records import Stored, Variant

ROMAN = ("", "I", "II", "III", "IV")
"""Levels as the cards print them."""

Amount = Annotated[int, Meta(ge=0, le=999)]
Per = Literal[
    "adjacent_worker",
    "adjacent_own_building",
    "adjacent_empty_cell",
    "artisan",
    "gather_artisan",
    "build_artisan",
    "commonest_cube",
]
Measure = Literal[
    "coins",
    "buildings",
    "connected_buildings",
    "buildings_over_workers",
    "food_per_worker",
    "terrains_bordered",
    "fish_feasts",
    "turn_buildings_used",
    "turn_scoring_buildings",
    "turn_resources_gained",
    "turn_mixed_payments",
    "turn_fresh_payments",
    "artisans",
]


class Amounts(Stored, frozen=True):
    """A cost, payment, gain or discount as a pack states it."""

    wood: Amount = 0
    stone: Amount = 0
    fish: Amount = 0
    wheat: Amount = 0
    coins: Amount = 0
    vp: Amount = 0
    any: Amount = 0
    cube1: Amount = 0
    cube2: Amount = 0

    @property
    def goods(self) -> Goods:
        return Goods(self.wood, self.stone, self.fish, self.wheat, self.coins)


class Option(Stored, frozen=True, cache_hash=True):
    """A building's effect, or one of a card's options."""

    pay: Amounts | None = None
    gain: Amounts | None = None
    discount: Amounts | None = None
    times: Annotated[int, Meta(ge=1, le=9)] = 1
    again: bool = False


class Bonus(Stored, frozen=True):
    per: Per
    vp: Amount


class Building(Stored, frozen=True):
    """An `expansion` entry takes part only in the Artisans variants."""

    id: str
    cost: Amounts
    vp: Amount
    effect: Option | None = None
    round_end: Bonus | None = None
    game_end: Bonus | None = None
    visit: Literal["buildings", "everything"] | None = None
    always: Amount = 0
    starter: bool = False
    tags: tuple[str, ...] = ()
    expansion: bool = False
    stand_in: bool = False


class Objective(Stored, frozen=True):
    id: str
    vp: Amount
    measure: Measure
    at_least: Amount | None = None
    at_most: Amount | None = None
    tag: str | None = None
    kind: Kind | None = None
    level: Annotated[int, Meta(ge=1, le=4)] = 1
    needs: dict[str, Amount] = {}  # noqa: RUF012 (msgspec gives each value its own)
    expansion: bool = False
    stand_in: bool = False


class Card(Stored, frozen=True):
    """`name` is only there if the pack's author gave one. `card_names` has every card's."""

    id: str
    kind: Kind
    level: Annotated[int, Meta(ge=1, le=4)]
    cost: Amounts
    vp: Amount
    options: tuple[Option, ...]
    game_end: Bonus | None = None
    copies: Annotated[int, Meta(ge=1, le=99)] = 1
    cubes: Annotated[int, Meta(ge=0, le=2)] = 0
    stand_in: bool = False
    name: str | None = None


def spelling_key(text: str) -> str:
    """A card's id or name as it is compared: without case, spaces or signs."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


class Artisans(Stored, frozen=True):
    """One variant's cards. Without a `cycle_price` there is no cycling."""

    cards: tuple[Card, ...]
    cycle_price: Amount | None = None


class TableSize(Stored, frozen=True):
    players: Annotated[int, Meta(ge=2, le=4)]
    workers: Annotated[int, Meta(ge=1, le=9)]
    houses: Amount
    objectives: Amount


class Board(Stored, frozen=True):
    id: str
    rows: tuple[str, ...]


class Pack(
    Struct, frozen=True, eq=False, dict=True, omit_defaults=True, forbid_unknown_fields=True
):
    name: str
    rounds: Annotated[int, Meta(ge=1, le=99)]
    starting_coins: Amount
    supply: Amount
    market_size: Amount
    toll: Amount
    resource_price: Annotated[int, Meta(ge=1, le=999)]
    hunger_penalty: Amount
    coins_per_point: Annotated[int, Meta(ge=1, le=999)]
    seating: tuple[TableSize, ...]
    boards: tuple[Board, ...]
    buildings: tuple[Building, ...]
    objectives: tuple[Objective, ...]
    standard: Artisans | None = None
    advanced: Artisans | None = None

    @cached_property
    def canonical(self) -> bytes:
        return encode(self)

    @cached_property
    def hash(self) -> str:
        return digest(self.canonical)

    def artisans(self, variant: Variant) -> Artisans | None:
        return {"standard": self.standard, "advanced": self.advanced}.get(variant)
