"""The analysis tables. docs/analysis.md is the contract for every name here.

`seat` counts from 1 in turn order, and `move` from 1, so that `--at move` shows its result.
"""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import Struct

Time = Annotated[int | None, "time"]
"""Milliseconds here, and a timestamp in UTC in a table."""

Shown = Literal["all", "public", "masked"]
"""`all` has the objectives that never scored too. `public` has what a spectator saw. `masked` also
leaves out the ids of objectives and cards, because another game may still be playing that deal."""

_SHORT_KEYS: defaultdict[str, str] = defaultdict(lambda: f"{len(_SHORT_KEYS):x}")
"""Numbers the columns of the two long tables, whose names would be a fifth of a game's JSON."""


class Row(Struct, gc=False, omit_defaults=True):
    game: str


class GameRow(Row):
    variant: str
    seats: int
    board: str
    terrain: str
    pack: str
    pack_hash: str
    deal: str
    tournament: str | None
    status: str
    shown: str
    fork: bool
    parent: str | None
    forked_at: int | None
    moves: int
    started: Time
    ended: Time
    private: bool = False


class PlayerRow(Row):
    seat: int | None
    name: str
    score: int = 0
    place: int | None = None
    win: float | None = None
    resigned: bool = False
    coins: int = 0
    wood: int = 0
    stone: int = 0
    fish: int = 0
    wheat: int = 0
    points_build: int = 0
    points_building: int = 0
    points_artisan: int = 0
    points_card: int = 0
    points_objective: int = 0
    points_round_end: int = 0
    points_hunger: int = 0
    points_building_end: int = 0
    points_card_end: int = 0
    points_coins: int = 0
    player: str | None = None


class MoveRow(Row, rename=_SHORT_KEYS.__getitem__):
    game: str
    move: int
    round: int
    turn: int
    phase: str
    seat: int
    name: str
    kind: str
    notation: str
    cell: str | None = None
    building: str | None = None
    card: str | None = None
    points: int = 0
    score: int = 0
    by_referee: bool = False
    time: Time = None
    thinking_ms: int | None = None


class FactRow(Row, rename=_SHORT_KEYS.__getitem__):
    game: str
    fact: int
    move: int | None
    round: int
    kind: str
    seat: int | None = None
    why: str | None = None
    what: str | None = None
    cell: str | None = None
    points: int = 0
    wood: int = 0
    stone: int = 0
    fish: int = 0
    wheat: int = 0
    coins: int = 0
    to_seat: int | None = None


class BuildingRow(Row):
    move: int
    round: int
    seat: int
    name: str
    building: str
    cell: str
    uses: int = 0
    uses_by_others: int = 0
    points: int = 0
    resources: int = 0
    coins: int = 0
    tolls: int = 0


class ArtisanRow(Row):
    move: int
    round: int
    seat: int
    name: str
    card: str | None
    kind: str
    level: int
    slot: int
    cubes: str | None
    replaced_at: int | None = None
    uses: int = 0
    points: int = 0
    resources: int = 0
    coins: int = 0


class ObjectiveRow(Row):
    seat: int
    name: str
    objective: str | None
    achieved: bool
    move: int | None = None
    round: int | None = None
    points: int = 0


class OfferRow(Row):
    kind: str
    what: str
    name: str | None = None


class RoundRow(Row):
    round: int
    seat: int
    name: str
    score: int


class ReviewRow(Row):
    """A turn as `review` judged it. It is too slow to be among a game's `Rows`."""

    move: int
    round: int
    seat: int
    name: str
    kind: str
    loss: float
    bot_choice: bool
    chance: float | None


class ProfileRow(Struct, gc=False):
    """A player of the store. It belongs to no game, so it is not among a game's `Rows`."""

    player: str
    name: str
    created: Time
    rating: float
    uncertainty: float
    games: int
    wins: int
    ties: int
    losses: int


class Rows(Struct):
    """One game's rows. Each field is named after its table."""

    games: list[GameRow] = []
    players: list[PlayerRow] = []
    moves: list[MoveRow] = []
    facts: list[FactRow] = []
    buildings: list[BuildingRow] = []
    artisans: list[ArtisanRow] = []
    objectives: list[ObjectiveRow] = []
    offers: list[OfferRow] = []
    rounds: list[RoundRow] = []
