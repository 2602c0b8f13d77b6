"""A position, secrets and all.

Only `evolve.apply` changes a state. It replaces the tuples and dicts that it finds here and never
edits them, so a copy can share them and costs about a microsecond.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.packs.model import Card
from littletown.aggregate.position.box import Box, Effect, effect_of
from littletown.events.facts import Deck, Scored
from littletown.events.goods import NOTHING, Goods, Resource
from littletown.events.moves import Kind

BANK = 1_000_000_000
"""The supply's coins: more than the longest game can use up."""


class Artisan(Struct, frozen=True, gc=False):
    card: Card
    cubes: tuple[Resource, ...]
    effects: tuple[Effect, ...]

    @staticmethod
    def of(card: Card, cubes: tuple[Resource, ...]) -> "Artisan":
        return Artisan(card, cubes, tuple([effect_of(option, cubes) for option in card.options]))


class Lot(Struct, frozen=True, gc=False):
    """A building on the board."""

    tile: str
    owner: int


class Player(Struct, gc=False):
    name: str
    stock: Goods
    free: tuple[int, ...]
    """The numbers of the workers that are at home."""
    hand: tuple[str, ...]
    """The objectives not yet scored: a secret."""
    row: tuple[Artisan | None, ...]
    """None is a blank card. The base game has no row."""
    score: int = 0
    points: tuple[Scored, ...] = ()
    achieved: tuple[str, ...] = ()
    tiles: tuple[str, ...] = ()
    built: int = 0
    """The cells of the player's buildings."""
    working: int = 0
    """The cells of the player's workers."""
    feasts: int = 0


class Turn(Struct, gc=False):
    """What has happened so far in this turn, visit or feeding."""

    cell: str | None = None
    """Where the worker gathers, or where the visit is from."""
    action: Kind | None = None
    worker: int = 0
    used: int = 0
    """The cells of the buildings that were used."""
    scoring: int = 0
    """The cells of the used buildings that gave points."""
    mixed: int = 0
    fresh: int = 0
    gained: Goods = NOTHING
    card: int = 0
    """The slot of the card that was used."""
    upgrading: bool = False
    recruited: bool = False
    lost: bool = False


class State(Struct, gc=False):
    rules: int
    """The version of the rules that the game is played by."""
    box: Box
    players: list[Player]
    supply: Goods
    market: dict[str, int]
    """How many of each building are left. One that is sold out is gone."""
    decks: dict[Deck, tuple[str, ...]]
    """Top first. All below the top is a secret."""
    empty: int
    lots: dict[str, Lot]
    """In the order built."""
    turn: Turn
    built: int = 0
    round: int = 1
    first: int = 0
    """The seat that started this round."""
    seat: int = 0
    phase: Literal["work", "visit", "feed", "over"] = "work"
    moves: int = 0
    withdrawn: tuple[int, ...] = ()
    places: tuple[int, ...] = ()

    @property
    def player(self) -> Player:
        """Whoever is to move."""
        return self.players[self.seat]

    @property
    def absent(self) -> bool:
        """Whether the referee plays for whoever is to move."""
        return self.turn.lost or self.seat in self.withdrawn

    def turn_order(self) -> list[int]:
        """The seats, from the one that started this round."""
        return [*range(self.first, len(self.players)), *range(self.first)]

    def copy(self) -> "State":
        state = replace(self)
        state.players = [replace(player) for player in self.players]
        state.turn = replace(self.turn)
        return state


def cards_beside(player: Player, worker: int, action: Kind) -> list[tuple[int, int, Effect]]:
    """Each `card` and `option` that this worker could name, with its effect."""
    found = []
    for slot in (worker, worker + 1):
        artisan = player.row[slot - 1]
        if artisan is not None and artisan.card.kind == action:
            for option, effect in enumerate(artisan.effects, 1 if len(artisan.effects) > 1 else 0):
                found.append((slot, option, effect))
    return found
