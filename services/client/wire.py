"""What is asked and answered, over HTTP and over NATS alike."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from littletown.aggregate.views.view import View
from littletown.events import limits
from littletown.events.errors import (
    Conflict,
    DamagedLog,
    Forbidden,
    IllegalMove,
    InvalidInput,
    LittleTownError,
    NotFound,
    Unreachable,
)
from littletown.events.records import Clock, Hex32, Hex64, Receipt, Variant
from littletown.projections.announcements import Announcement as Announcement
from littletown.projections.profile import PlayerPage as PlayerPage
from littletown.projections.profile import Profile as Profile
from littletown.projections.summary import LONGEST_PAGE as LONGEST_PAGE
from littletown.projections.summary import PAGE as PAGE
from littletown.projections.summary import GamePage as GamePage
from littletown.projections.summary import Standing as Standing
from littletown.projections.summary import Summary as Summary

KEY_LENGTH = 200
PREVIEW_MOVES = 500

Position = Annotated[int, Meta(ge=0, description="A number of moves, as in a view's `move`.")]
BotName = Literal["random", "greedy", "search", "expert"]


class Malformed(InvalidInput):
    """A request that is not JSON, or not of the shape that its route takes."""


class Unauthorized(Forbidden):
    """A token that is missing where one is needed, or that nobody holds."""


class TooFast(Unreachable):
    """A caller who is past a limit, and may try again after `seconds`."""

    seconds = 1


class _Asked(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Strict, so that a misspelt option is refused. Defaults are left out, for older servers."""


class PlayerSeat(_Asked, frozen=True):
    """A seat for the player with this id. It has the player's name, unless `name` gives another."""

    player: str
    name: str | None = None


class NewGame(_Asked, frozen=True):
    """`pack` is a built-in name or a stored pack's hash. With `wait`, the deal waits for joins.

    With `check_in` it waits for at most that many milliseconds.
    """

    players: list[str | PlayerSeat]
    variant: Variant = "base"
    board: str | int | None = None
    market: str | list[str] | None = None
    new_buildings: str | list[str] | None = None
    fixed_order: bool = False
    seed: int | None = None
    clock: Clock | None = None
    wait: bool = False
    pack: str | None = None
    bots: dict[str, BotName] = {}
    private: bool = False
    metadata: dict[str, str] = {}
    check_in: int | None = None


class NewFork(_Asked, frozen=True):
    """`players` gives seats to players: a player's id by the seat's name."""

    at: Position
    bots: dict[str, BotName] = {}
    players: dict[str, str] = {}


class Signed(_Asked, frozen=True):
    """A player's signature of an act. `seen` is the `head` of the view that they acted on."""

    key: Hex32
    seen: Hex32
    value: Hex64


class NewMove(_Asked, frozen=True):
    """With `new_key`, a key that nothing vouches for is added to the seat on the token alone."""

    move: str
    at: Position
    signature: Signed | None = None
    new_key: bool = False


class NewPreview(_Asked, frozen=True):
    """At most 500 `moves` to try, in order, from the position `at`."""

    at: Position
    moves: list[str]


class Joining(_Asked, frozen=True):
    nonce: Annotated[str, Meta(max_length=limits.NONCE_LENGTH)] = ""
    signature: Signed | None = None
    new_key: bool = False


class Resigning(_Asked, frozen=True):
    """With `at`, it is refused unless the game is at that move. A signature needs it."""

    at: Position | None = None
    signature: Signed | None = None
    new_key: bool = False


class ClockChange(_Asked, frozen=True):
    """`add` gives the seat called `name` that many `milliseconds` more."""

    action: Literal["pause", "resume", "add"]
    name: str | None = None
    milliseconds: int | None = None


class Aborting(_Asked, frozen=True):
    reason: str


class Listing(_Asked, frozen=True):
    """Which games to list. Over HTTP these are the query."""

    status: str | None = None
    player: str | None = None
    limit: int = PAGE
    after: str | None = None
    q: str | None = None
    tournament: str | None = None
    forks: bool | None = None
    since: int | None = None


class NewToken(_Asked, frozen=True):
    name: str


class NewPlayer(_Asked, frozen=True):
    """`ref` is the player's id in the operator's own system."""

    name: str
    ref: str | None = None


class NewName(_Asked, frozen=True):
    name: str


class NewKey(_Asked, frozen=True):
    """A voucher: the player's key `by` has signed their new `key`."""

    key: Hex32
    by: Hex32
    signature: Hex64


class Seat(Struct, frozen=True):
    """A seat that a built-in bot plays has no token, and nor has one that belongs to a `player`."""

    name: str
    token: str | None
    bot: str | None = None
    player: str | None = None


class Seated(Struct, frozen=True):
    game: str
    seats: list[Seat]


class Played(Struct, frozen=True):
    """`move` is how many moves there are with this one, and `played` its canonical notation."""

    move: int
    played: str
    receipt: Receipt


class Preview(Struct, frozen=True):
    """The position after the moves that were tried, and the legal moves there."""

    view: View
    moves: list[str]


class Recorded(Struct, frozen=True):
    move: int
    receipt: Receipt


class Identity(Struct, frozen=True, omit_defaults=True):
    role: Literal["operator", "seat", "spectator", "player"]
    game: str | None
    name: str | None
    player: str | None = None


class PlayerToken(Struct, frozen=True):
    """`link` opens the player's own page with the token."""

    player: str
    name: str
    token: str
    link: str


class PlayerEvent(Struct, frozen=True, omit_defaults=True):
    """`name` is the player's seat, `view` what it sees, and `moves` its legal moves on its turn.

    A player who is `paired` with nobody, for a bye, has no `game`.
    """

    kind: Literal["seated", "your_turn", "paired", "ended"]
    game: str | None
    name: str
    view: View | None = None
    moves: list[str] | None = None
    tournament: str | None = None


class PlayerEvents(Struct, frozen=True):
    """A part of a player's feed, over NATS. `next` is the following request's `after`."""

    events: list[PlayerEvent]
    next: dict[str, int]


class Announcements(Struct, frozen=True):
    """A part of the server's feed, over NATS. `next` is the following request's `after`."""

    events: list[Announcement]
    next: str | None


class Change(Struct, frozen=True):
    """An event of a tournament's feed. A request with this `id` as `event` shows the change."""

    id: str


class StoredPack(Struct, frozen=True):
    pack: str


class About(Struct, frozen=True):
    """What visitors may do here: with `open` become players and start games, with `forks` fork."""

    version: str
    open: bool
    forks: bool
    public_url: str | None


class PublicKey(Struct, frozen=True):
    key: str


class Problem(Struct, frozen=True):
    """RFC 9457 problem details. `code` is for programs and never changes."""

    type: str
    title: str
    status: int
    detail: str
    code: str


_STATUSES: tuple[tuple[type[LittleTownError], int], ...] = (
    (Malformed, 400),
    (Unauthorized, 401),
    (Forbidden, 403),
    (NotFound, 404),
    (Conflict, 409),
    (InvalidInput, 422),
    (IllegalMove, 422),
    (TooFast, 429),
    (Unreachable, 503),
    (DamagedLog, 500),
)
_ILLEGAL = "urn:littletown:illegal-move"


def problem(status: int, code: str, detail: str) -> Problem:
    from http import HTTPStatus

    return Problem("about:blank", HTTPStatus(status).phrase, status, detail, code)


def problem_of(error: LittleTownError) -> Problem:
    """The error for a remote caller, without the details that only the operator may see."""
    if isinstance(error, IllegalMove):
        return Problem(_ILLEGAL, "Illegal move", 422, error.message, error.code)
    if error.code == "lost-records" and not isinstance(error, Unreachable):
        cause = "the store has lost records of this, which the operator must restore or give up"
        return problem(500, error.code, cause)
    if isinstance(error, DamagedLog):
        # Its own message may quote the record, and so a secret.
        return problem(500, error.code, "the stored log can't be read; the operator can verify it")
    if isinstance(error, Unreachable) and not isinstance(error, TooFast) and error.code != "busy":
        # Its own message names the servers behind this one.
        unknown = error.code == "outcome-unknown"
        state = "is full" if error.code == "store-full" else "is out of reach"
        advice = "send the same request with the same key" if unknown else "try again"
        return problem(503, error.code, f"the store of games {state}; {advice} later")
    if isinstance(error, Malformed) and error.code == "too-large":
        return problem(413, error.code, error.message)
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    return problem(status, error.code, error.message)


def error_of(problem: Problem) -> LittleTownError:
    """The error that a problem was made from, as near as its status tells."""
    if problem.type == _ILLEGAL:
        return IllegalMove(problem.code, problem.detail)
    if problem.code in ("internal", "too-slow"):
        return Unreachable(problem.code, problem.detail)
    fallback = Unreachable if problem.status >= 500 else InvalidInput
    kind = next((kind for kind, status in _STATUSES if status == problem.status), fallback)
    return kind(problem.code, problem.detail)
