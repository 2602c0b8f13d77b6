"""What is stored. docs/format.md is the contract for every name here."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from littletown.events import limits
from littletown.events.facts import Deck, Fact, Id, Ordinal, Points
from littletown.events.formats import Format
from littletown.events.goods import Count

FIRST_PREV = "0" * 64

OPERATOR = "operator"
REFEREE = "referee"
VISITOR = "visitor"
"""Whoever forks a game and is not the operator."""
PLAYER = "player:"
"""A player acts as `player:NAME`."""

Variant = Literal["base", "standard", "advanced"]
VARIANTS: tuple[Variant, ...] = ("base", "standard", "advanced")

# Every number stays below 2**53, so that any language's JSON reads it exactly.
Milliseconds = Annotated[int, Meta(ge=0, le=253_402_300_799_999)]
GameId = Annotated[str, Meta(pattern="^[0-9a-f]{12}$", max_length=12)]
PlayerId = GameId
Hex32 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]
Hex64 = Annotated[str, Meta(pattern="^[0-9a-f]{128}$", max_length=128)]
Notation = Annotated[str, Meta(pattern="^[A-Za-z0-9 -]+$", max_length=limits.MOVE_LENGTH)]


class Stored(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """Base of all that is hashed. It refuses unknown fields, and leaves defaults out of JSON."""


class Clock(Stored, frozen=True):
    """Each player's time: a bank for the game, and an increment as each turn starts."""

    bank: Milliseconds
    increment: Milliseconds = 0


class Setup(Stored, frozen=True):
    """What the operator chooses. All of it is public.

    An empty `market` is drawn by the deal. `new_buildings` are the Artisans buildings that join
    that draw, all of them if None. With `fixed_order` the players sit as they are listed.
    """

    players: tuple[str, ...]
    variant: Variant
    board: Id
    market: tuple[Id, ...] = ()
    new_buildings: tuple[Id, ...] | None = None
    fixed_order: bool = False
    clock: Clock | None = None


class Deal(Stored, frozen=True):
    """All that chance decides. `objectives` go with `order`, and decks are top first."""

    order: tuple[str, ...]
    market: tuple[Id, ...]
    objectives: tuple[tuple[Id, ...], ...]
    decks: dict[Deck, tuple[Id, ...]]


class Result(Stored, frozen=True):
    name: str
    score: Points
    place: Ordinal


class _Body(Stored, frozen=True, tag_field="kind"):
    pass


class Created(_Body, frozen=True, tag="created"):
    """`deal` says where the deal comes from: the secret and nonces, `seed`, or someone's word.

    With `waits`, it is dealt once every player has joined. `mirrors` are all the games that share
    this deal, and `tournament` is the id of the one that the game counts in.

    `players` has the player's id for each seat that belongs to one. `check_in` is how long the game
    waits before it is dealt without those who haven't joined.
    """

    format: int
    rules: int
    pack: Hex32
    setup: Setup
    deal: Literal["committed", "seeded", "stated"]
    commitment: Hex32
    secret: Hex32
    seed: Annotated[str, Meta(pattern="^-?[0-9]+$", max_length=80)] | None = None
    waits: bool = False
    mirrors: tuple[GameId, ...] = ()
    tournament: Id | None = None
    players: dict[str, PlayerId] = {}
    metadata: dict[str, str] = {}
    private: bool = False
    check_in: Milliseconds | None = None


class Joined(_Body, frozen=True, tag="joined"):
    nonce: str = ""


class Dealt(_Body, frozen=True, tag="dealt"):
    """It repeats the secret, so that nobody can find the deal by guessing at this record's hash."""

    deal: Deal
    secret: Hex32


class Moved(_Body, frozen=True, tag="moved"):
    move: Notation
    facts: tuple[Fact, ...]


class TimedOut(_Body, frozen=True, tag="timed_out"):
    facts: tuple[Fact, ...]


class Faulted(_Body, frozen=True, tag="faulted"):
    """The bot that was to move gave no legal move."""

    reason: str
    facts: tuple[Fact, ...]


class Resigned(_Body, frozen=True, tag="resigned"):
    facts: tuple[Fact, ...]


class Forfeited(_Body, frozen=True, tag="forfeited"):
    """A seat leaves as by resigning, on the operator's ruling or as a no-show."""

    name: str
    reason: str
    facts: tuple[Fact, ...]


class Paused(_Body, frozen=True, tag="paused"):
    pass


class Resumed(_Body, frozen=True, tag="resumed"):
    pass


class TimeAdded(_Body, frozen=True, tag="time_added"):
    name: str
    milliseconds: Milliseconds


class Outage(_Body, frozen=True, tag="outage"):
    """Nobody could act from `since` until this record, so that time is not charged."""

    since: Milliseconds


class LossAccepted(_Body, frozen=True, tag="loss_accepted"):
    """The store lost records that followed the one before this, and play goes on without them."""

    reason: str


class Aborted(_Body, frozen=True, tag="aborted"):
    """Its actor is a player if that seat declined a game which still waited for its players."""

    reason: str


class Forked(_Body, frozen=True, tag="forked"):
    """The records before this one are the parent's, up to its move `at`. `by` made the fork."""

    parent: GameId
    at: Count
    players: dict[str, PlayerId] = {}
    by: PlayerId | None = None


class Sealed(_Body, frozen=True, tag="sealed"):
    """The last record. `signature` covers all of this record but itself."""

    results: tuple[Result, ...]
    secret: Hex32
    key: Hex32 | None = None
    signature: Hex64 | None = None


Body = (
    Created
    | Joined
    | Dealt
    | Moved
    | TimedOut
    | Faulted
    | Resigned
    | Forfeited
    | Paused
    | Resumed
    | TimeAdded
    | Outage
    | LossAccepted
    | Aborted
    | Forked
    | Sealed
)


class Voucher(Stored, frozen=True):
    """The key `by` says that `key` is the same player's, in every game."""

    key: Hex32
    by: Hex32
    signature: Hex64


class Signature(Stored, frozen=True):
    """A player's own word for an act. `seen` is the hash of the last record that they saw.

    A key's first act in a game carries the `vouchers` that lead to it, oldest first.
    """

    key: Hex32
    seen: Hex32
    value: Hex64
    vouchers: tuple[Voucher, ...] = ()


class Record(Stored, frozen=True):
    """`seq` counts from 0. `time` is since 1970 in UTC, or 0 in a game made with no clock."""

    game: str
    seq: Count
    time: Milliseconds
    actor: str
    command: Annotated[str, Meta(max_length=64)]
    prev: str
    body: Body
    format: int | None = None
    """Stated only by a record that raises the log's format."""
    signature: Signature | None = None


GAME_FORMATS: dict[int, Format] = {
    1: Format(),
    2: Format(
        kinds=(Forfeited, Paused, Resumed, TimeAdded, Outage, LossAccepted),
        fields=(
            (Record, "signature"),
            (Created, "players"),
            (Created, "metadata"),
            (Created, "private"),
            (Created, "check_in"),
            (Forked, "players"),
            (Forked, "by"),
        ),
        actors=(VISITOR,),
    ),
}


class Receipt(Stored, frozen=True):
    """The referee's signed word that record `seq` of `game` has this hash."""

    game: GameId
    seq: Count
    hash: Hex32
    key: Hex32
    signature: Hex64


def is_game_id(text: str) -> bool:
    return len(text) == 12 and not text.strip("0123456789abcdef")
