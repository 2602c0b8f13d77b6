"""What followed from a move. Every fact is public, and can be applied without knowing a rule.

`seat` counts the players in turn order, from 0. `position` is a card's slot in a row, from 1.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from littletown.events.cells import Cell
from littletown.events.goods import Count, Goods, Resource

Seat = Annotated[int, Meta(ge=0, le=3)]
Ordinal = Annotated[int, Meta(ge=1, le=99)]
Id = Annotated[str, Meta(pattern="^[a-z0-9-]*$", max_length=40)]
Points = Annotated[int, Meta(ge=-1_000_000_000, le=1_000_000_000)]
Phase = Literal["work", "visit", "feed"]
Deck = Literal[
    "gather 1", "gather 2", "gather 3", "gather 4", "build 1", "build 2", "build 3", "build 4"
]
PaidFor = Literal["build", "building", "card", "artisan", "cycle", "feed"]
GainedFrom = Literal["terrain", "building", "card"]
ScoredFor = Literal[
    "build",
    "building",
    "artisan",
    "card",
    "objective",
    "round_end",
    "hunger",
    "building_end",
    "card_end",
    "coins",
]


class _Fact(
    Struct,
    frozen=True,
    gc=False,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="fact",
):
    pass


class Placed(_Fact, frozen=True, tag="placed"):
    """A worker went to gather at `cell` or, with no cell, to the construction site."""

    seat: Seat
    worker: Ordinal
    cell: Cell | None = None


class Paid(_Fact, frozen=True, tag="paid"):
    """`goods` left the player's stock. Some of its coins stood for the resources in `bought`."""

    seat: Seat
    goods: Goods
    why: PaidFor
    what: Id = ""
    bought: Goods | None = None


class TollPaid(_Fact, frozen=True, tag="toll_paid"):
    seat: Seat
    owner: Seat
    coins: Count
    cell: Cell


class Gained(_Fact, frozen=True, tag="gained"):
    """`goods` came out of the supply, which could not also give those in `short`."""

    seat: Seat
    goods: Goods
    why: GainedFrom
    what: Id = ""
    short: Goods | None = None


class Scored(_Fact, frozen=True, tag="scored"):
    """`what` is the building, card or objective that gave the points."""

    seat: Seat
    points: Points
    why: ScoredFor
    what: Id = ""


class Built(_Fact, frozen=True, tag="built"):
    seat: Seat
    tile: Id
    cell: Cell


class Used(_Fact, frozen=True, tag="used"):
    """A building was used. The flags are what the objectives' `turn_` measures count."""

    seat: Seat
    tile: Id
    cell: Cell
    scoring: bool = False
    mixed: bool = False
    fresh: bool = False


class CardUsed(_Fact, frozen=True, tag="card_used"):
    seat: Seat
    position: Ordinal
    card: Id


class Recruited(_Fact, frozen=True, tag="recruited"):
    """The top card of `deck` took a place in the row, and now bears `cubes`."""

    seat: Seat
    position: Ordinal
    deck: Deck
    card: Id
    cubes: tuple[Resource, ...] = ()


class CubePlaced(_Fact, frozen=True, tag="cube_placed"):
    """A cube left the player's stock for a card."""

    seat: Seat
    cube: Resource


class CubesReturned(_Fact, frozen=True, tag="cubes_returned"):
    """The cubes of a replaced card went back to the supply."""

    seat: Seat
    goods: Goods


class Buried(_Fact, frozen=True, tag="buried"):
    """A replaced card went to the bottom of its deck."""

    deck: Deck
    card: Id


class Cycled(_Fact, frozen=True, tag="cycled"):
    """A deck's top card went to its bottom."""

    seat: Seat
    deck: Deck
    card: Id


class TurnedUp(_Fact, frozen=True, tag="turned_up"):
    """Everyone now sees this card on top of its deck."""

    deck: Deck
    card: Id


class Fed(_Fact, frozen=True, tag="fed"):
    """`feast` says that every worker ate fish."""

    seat: Seat
    food: Goods
    unfed: Count = 0
    feast: bool = False


class Achieved(_Fact, frozen=True, tag="achieved"):
    seat: Seat
    objective: Id


class TurnPassed(_Fact, frozen=True, tag="turn_passed"):
    """`seat` now has a turn, a feeding, or a visit from the building at `cell`."""

    seat: Seat
    phase: Phase = "work"
    cell: Cell | None = None


class RoundBegan(_Fact, frozen=True, tag="round_began"):
    """The workers came home, and `seat` starts this round."""

    round: Ordinal
    seat: Seat


class TurnLost(_Fact, frozen=True, tag="turn_lost"):
    """The referee plays the rest of this turn."""

    seat: Seat


class Withdrew(_Fact, frozen=True, tag="withdrew"):
    """The referee plays this seat from now on."""

    seat: Seat


class Ended(_Fact, frozen=True, tag="ended"):
    """Each seat's place, where 1 wins."""

    places: tuple[Ordinal, ...]


Fact = (
    Placed
    | Paid
    | TollPaid
    | Gained
    | Scored
    | Built
    | Used
    | CardUsed
    | Recruited
    | CubePlaced
    | CubesReturned
    | Buried
    | Cycled
    | TurnedUp
    | Fed
    | Achieved
    | TurnPassed
    | RoundBegan
    | TurnLost
    | Withdrew
    | Ended
)
