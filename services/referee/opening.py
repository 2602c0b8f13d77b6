"""Opens a game or a fork with its seats: all or nothing, and safe to retry.

Tokens and bots are stored first, and the game's own records last. After a crash there is either
the whole game or none, and a repeat with the same key finishes the work.
"""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.model import Pack
from littletown.events import limits
from littletown.events.errors import Conflict, InvalidInput, NotFound, quoted
from littletown.events.records import Setup
from littletown.events.text import check_name, name_key
from littletown.services.client.wire import PlayerSeat
from littletown.services.referee.referee import Referee
from littletown.services.referee.retries import RetryKey, is_repeat, reserve_id
from littletown.services.referee.seats import Seats
from littletown.services.store.visitors import VisitorStorage

_MOST_SEATS = 16
"""More than any game has. It only keeps a long list from being looked up."""


class SeatPlan(NamedTuple):
    """The seats' names in order, and a player's id for each seat that belongs to one."""

    names: list[str]
    players: dict[str, str]


class OpenedGame(NamedTuple):
    """By the seat's name. A seat has a token unless it is a bot's, or is in `log.table.players`.

    In a repeat, a seat whose token has been replaced has none either.
    """

    log: Log
    tokens: dict[str, str]
    bots: dict[str, str]


async def name_seats(referee: Referee, seats: Sequence[str | PlayerSeat]) -> SeatPlan:
    """A player's seat takes the player's name, with a number if another seat has that name."""
    if len(seats) > _MOST_SEATS:
        raise InvalidInput("bad-players", f"no game has {len(seats)} players")
    given = [seat if isinstance(seat, str) else seat.name for seat in seats]
    taken = [check_name(name) for name in given if name is not None]
    seating = SeatPlan([], {})
    for seat, name in zip(seats, given, strict=True):
        if isinstance(seat, str):
            seating.names.append(seat)
            continue
        own = await _name_of(referee, seat.player)
        name = distinct_name(own, taken) if name is None else check_name(name)
        taken.append(name)
        seating.names.append(name)
        seating.players[name] = seat.player
    return seating


def distinct_name(name: str, taken: Iterable[str]) -> str:
    """`Ada`, or else `Ada 2`, `Ada 3` and so on."""
    keys, numbered, numbers = set(map(name_key, taken)), name, count(2)
    while name_key(numbered) in keys:
        number = f" {next(numbers)}"
        numbered = name[: limits.NAME_LENGTH - len(number)].rstrip() + number
    return numbered


async def open_game(
    referee: Referee,
    setup: Setup,
    pack: Pack,
    *,
    bots: Mapping[str, str] | None = None,
    players: Mapping[str, str] | None = None,
    seed: int | None = None,
    waits: bool = False,
    check_in: int | None = None,
    private: bool = False,
    metadata: Mapping[str, str] | None = None,
    key: RetryKey | None = None,
    storage: VisitorStorage | None = None,
) -> OpenedGame:
    """`players` is from `name_seats`. `bots` are built-in ones, by their seats' names.

    With `storage`, the game must be granted its room there.
    """
    players = players or {}
    seated = _bots_by_seat(bots or {}, setup, players)

    def draft(id: str) -> Log:
        return Log.create(
            id,
            setup,
            pack,
            secrets.token_hex(32),
            time=referee.now(),
            seed=seed,
            waits=waits,
            check_in=check_in,
            private=private,
            metadata=metadata,
            players=players,
        )

    # A player may be renamed between a request and its repeat, so here their id stands for them.
    seats = [(name in players, players.get(name, name)) for name in setup.players]
    options = (seed, waits, check_in, private, dict(metadata or {}))
    request = (seats, replace(setup, players=()), pack.hash, seated, options)
    opened = await _open(referee, draft, seated, key, request, storage)
    if opened.log.table.status == "waiting":
        # If a crash comes first, the house bots join by themselves: `bots.GAME` is stored.
        for name in seated:
            with suppress(Conflict):
                await referee.join(opened.log.id, name, secrets.token_hex(16))
    return opened


async def open_fork(
    referee: Referee,
    parent: Log,
    at: int,
    *,
    bots: Mapping[str, str] | None = None,
    players: Mapping[str, str] | None = None,
    visitor: bool = False,
    by: str | None = None,
    key: RetryKey | None = None,
    storage: VisitorStorage | None = None,
) -> OpenedGame:
    """`visitor` says that the operator did not ask for it, and `by` is the asker's player id.

    A fork shares its parent's deal, so call `Referee.check_deal_public` first for a visitor.
    """
    setup = parent.table.created.setup
    owners = _by_seat(players or {}, setup, "a player's id")
    seated = _bots_by_seat(bots or {}, setup, owners)
    for id in owners.values():
        await _name_of(referee, id)

    def draft(id: str) -> Log:
        command = secrets.token_hex(16)
        return parent.fork(at, id, referee.now(), command, visitor=visitor, by=by, players=owners)

    return await _open(referee, draft, seated, key, (parent.id, at, seated, owners), storage)


async def _open(
    referee: Referee,
    draft: Callable[[str], Log],
    bots: dict[str, str],
    key: RetryKey | None,
    request: object,
    storage: VisitorStorage | None,
) -> OpenedGame:
    # Drafted before the key is claimed, so that a request which is refused writes nothing.
    log = draft(secrets.token_hex(6))
    if storage and not (key and await is_repeat(referee.journal, key, "game", referee.now())):
        await storage.grant(log)
    if key:
        log = draft(await reserve_id(referee.journal, key, "game", request, referee.now()))
    table, seats = log.table, Seats(referee.journal)
    people = [n for n in table.created.setup.players if n not in bots and n not in table.players]
    tokens = await seats.add_unless_replaced(log.id, people) if people else {}
    if bots:
        await seats.seat_bots(log.id, bots)
    try:
        stored = await (referee.put(log) if table.forked else referee.store.put(log, at_once=False))
    except Conflict:
        # An earlier or racing request with this key wrote the game, with its own secret and time.
        stored = await referee.settle(log.id)
    return OpenedGame(stored, tokens, bots)


async def _name_of(referee: Referee, player: str) -> str:
    try:
        return (await referee.players.get(player)).name
    except NotFound as error:
        raise InvalidInput(error.code, error.message) from None


def _bots_by_seat(
    bots: Mapping[str, str], setup: Setup, players: Mapping[str, str]
) -> dict[str, str]:
    seated = _by_seat(bots, setup, "a bot")
    if both := seated.keys() & players.keys():
        raise InvalidInput("bad-players", f"{min(both)} is a player's seat, so it can't have a bot")
    return seated


def _by_seat(given: Mapping[str, str], setup: Setup, what: str) -> dict[str, str]:
    """The same, under each seat's name as it is stored."""
    names = {name_key(name): name for name in setup.players}
    for name in given:
        if name_key(name) not in names:
            raise InvalidInput("no-such-player", f"{quoted(name)} has {what} but is not a player")
    return {names[name_key(name)]: value for name, value in given.items()}
