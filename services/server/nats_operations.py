"""The requests that can be made over NATS, each with its fields and the call that answers it."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from littletown.services.client import wire
from littletown.services.server.access import bad_token
from littletown.services.server.caller import Caller
from littletown.services.server.service import Service

_WAIT_MS = 1000

_Wait = Annotated[int, Meta(ge=100, le=30_000)]


class Request(NamedTuple):
    caller: Caller
    game: str
    asked: Any
    key: str | None


class Operation(NamedTuple):
    """`shape` has a request's fields, apart from `token`, `game` and `key`."""

    shape: type
    answer: Callable[[Service, Request], Awaitable[object]]
    of_a_game: bool = False


class _Plain(Struct, forbid_unknown_fields=True):
    pass


class _At(_Plain):
    at: wire.Position | None = None


class _After(_Plain):
    after: int = -1


class _Paging(_Plain):
    limit: int = wire.PAGE
    after: str | None = None


class _MyGames(_Paging):
    status: str | None = None


class _Player(_Plain):
    player: str


class _Renaming(_Player):
    name: str


class _NewPack(_Plain):
    toml: str


class _MyEvents(_Plain):
    after: dict[str, int] = {}
    wait: _Wait = _WAIT_MS


class _Events(_Plain):
    after: str | None = None
    wait: _Wait = _WAIT_MS


async def _about(service: Service, _: Request) -> wire.About:
    return service.about


async def _key(service: Service, _: Request) -> wire.PublicKey:
    return wire.PublicKey(service.referee.key.public)


async def _pack(service: Service, request: Request) -> bytes:
    return (await service.open(request.caller, request.game)).pack.canonical


async def _my_events(service: Service, request: Request) -> wire.PlayerEvents:
    caller, asked = request.caller, request.asked
    with (
        service.player_feeds.reading(caller.own_player(), asked.after) as feed,
        service.quotas.feed(caller.account),
    ):
        events = await feed.next(asked.wait / 1000)
    await _check_token(service, caller)
    return wire.PlayerEvents(events, feed.told)


async def _events(service: Service, request: Request) -> wire.Announcements:
    caller, asked = request.caller, request.asked
    with service.quotas.feed(caller.account):
        found = await service.announcer.next(caller, asked.after, asked.wait / 1000)
    await _check_token(service, caller)
    return found


async def _check_token(service: Service, caller: Caller) -> None:
    """It may have been replaced while the request waited."""
    if not await service.access.still_holds(caller):
        raise bad_token()


def _links(service: Service) -> str:
    return service.site.public_url or service.own_url


def _writing(shape: type, write: Callable[..., Awaitable[object]]) -> Operation:
    return Operation(shape, lambda service, request: write(service, *request), of_a_game=True)


OPERATIONS = {
    "about": Operation(_Plain, _about),
    "key": Operation(_Plain, _key),
    "events": Operation(_Events, _events),
    "create": Operation(wire.NewGame, lambda s, r: s.create(r.caller, r.asked, r.key)),
    "list": Operation(wire.Listing, lambda s, r: s.page(r.caller, r.asked)),
    "new_pack": Operation(_NewPack, lambda s, r: s.store_pack(r.caller, r.asked.toml.encode())),
    "view": Operation(_At, lambda s, r: s.view(r.caller, r.game, r.asked.at), True),
    "moves": Operation(_At, lambda s, r: s.moves(r.caller, r.game, r.asked.at), True),
    "preview": Operation(wire.NewPreview, lambda s, r: s.preview(r.caller, r.game, r.asked), True),
    "history": Operation(_After, lambda s, r: s.history(r.caller, r.game, r.asked.after), True),
    "log": Operation(_Plain, lambda s, r: s.export(r.caller, r.game), True),
    "pack": Operation(_Plain, _pack, True),
    "token": Operation(
        wire.NewToken, lambda s, r: s.replace_token(r.caller, r.game, r.asked), True
    ),
    "move": _writing(wire.NewMove, Service.move),
    "join": _writing(wire.Joining, Service.join),
    "resign": _writing(wire.Resigning, Service.resign),
    "abort": _writing(wire.Aborting, Service.abort),
    "clock": _writing(wire.ClockChange, Service.change_clock),
    "fork": _writing(wire.NewFork, Service.fork),
    "new_player": Operation(
        wire.NewPlayer, lambda s, r: s.players.create(r.caller, r.asked, _links(s), r.key)
    ),
    "players": Operation(
        _Paging, lambda s, r: s.players.page(r.caller, r.asked.limit, r.asked.after)
    ),
    "player": Operation(_Player, lambda s, r: s.players.profile(r.caller, r.asked.player)),
    "rename": Operation(
        _Renaming,
        lambda s, r: s.players.rename(r.caller, r.asked.player, wire.NewName(r.asked.name)),
    ),
    "player_token": Operation(
        _Player, lambda s, r: s.players.replace_token(r.caller, r.asked.player, _links(s))
    ),
    "me": Operation(_Plain, lambda s, r: s.players.identity(r.caller)),
    "vouch": Operation(wire.NewKey, lambda s, r: s.players.vouch(r.caller, r.asked)),
    "my_games": Operation(
        _MyGames,
        lambda s, r: s.players.games(r.caller, r.asked.status, r.asked.limit, r.asked.after),
    ),
    "my_events": Operation(_MyEvents, _my_events),
}
