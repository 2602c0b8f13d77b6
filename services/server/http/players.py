"""The routes under /v1/players, and those with /me for the caller's own."""

from typing import Annotated

from litestar import Router, get, post
from litestar.params import JSONBody, PathParameter
from litestar.response import Stream

from littletown.services.client import wire
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import Asking, Cursor, Key, Limit, StatusFilter
from littletown.services.server.http.problems import refusals
from littletown.services.server.http.streams import EVENTS, feed_response
from littletown.services.server.player_feeds import OneSeat

PlayerId = Annotated[str, PathParameter(description="A player's id: 12 hexadecimal digits.")]


@post("/players", responses=refusals(403, 409, 413, 422), summary="Create a player")
async def create_player(
    request: Asking, data: JSONBody[wire.NewPlayer], key: Key = None
) -> wire.PlayerToken:
    """For the operator, and for anyone on an open server. The token is shown this once."""
    players = service_of(request).players
    return await players.create(caller_of(request), data, str(request.base_url), key)


@get("/players", responses=refusals(403, 422), summary="List players, newest first")
async def list_players(
    request: Asking, limit: Limit = wire.PAGE, after: Cursor = None
) -> wire.PlayerPage:
    """For the operator."""
    return await service_of(request).players.page(caller_of(request), limit, after)


@get("/players/{id:str}", responses=refusals(404), summary="See a player's rating and record")
async def view_player(request: Asking, id: PlayerId) -> wire.Profile:
    return await service_of(request).players.profile(caller_of(request), id)


@post(
    "/players/{id:str}/name",
    status_code=200,
    responses=refusals(403, 404, 413, 422),
    summary="Rename a player",
)
async def rename_player(
    request: Asking, id: PlayerId, data: JSONBody[wire.NewName]
) -> wire.Profile:
    """For that player or the operator. Their seats in earlier games keep their names."""
    return await service_of(request).players.rename(caller_of(request), id, data)


@post(
    "/players/{id:str}/tokens",
    status_code=200,
    responses=refusals(403, 404),
    summary="Replace a player's token",
)
async def replace_player_token(request: Asking, id: PlayerId) -> wire.PlayerToken:
    """For that player or the operator. The old token stops working, and its feeds end."""
    players = service_of(request).players
    return await players.replace_token(caller_of(request), id, str(request.base_url))


@get("/me", responses=refusals(), summary="Learn whose token this is")
async def identify(request: Asking) -> wire.Identity:
    return await service_of(request).players.identity(caller_of(request))


@post(
    "/me/keys", status_code=200, responses=refusals(403, 409, 413, 422), summary="Vouch for a key"
)
async def vouch_for_key(request: Asking, data: JSONBody[wire.NewKey]) -> wire.PublicKey:
    """For a player. The new key may then sign in the games where the vouching key does."""
    return await service_of(request).players.vouch(caller_of(request), data)


@get("/me/games", responses=refusals(403, 422), summary="List your games, newest first")
async def list_my_games(
    request: Asking, status: StatusFilter = None, limit: Limit = wire.PAGE, after: Cursor = None
) -> wire.GamePage:
    """For a player. Their private games are there too."""
    return await service_of(request).players.games(caller_of(request), status, limit, after)


@get("/me/events", media_type=EVENTS, responses=refusals(403), summary="Follow your games")
async def follow_my_games(request: Asking) -> Stream:
    """For a player. Server-sent events, which begin with how each unfinished game stands."""
    player = caller_of(request).own_player()
    return await feed_response(request, service_of(request).player_feeds.frames(player))


@get(
    "/games/{id:str}/me/events",
    media_type=EVENTS,
    responses=refusals(403, 404),
    summary="Follow your seat in a game",
)
async def follow_my_seat(request: Asking, id: GameId) -> Stream:
    """For a seat or its player. As `/v1/me/events`, for this one game. It ends after `ended`."""
    service, caller = service_of(request), caller_of(request)
    await service.open(caller, id)
    seat = OneSeat(id, await service.seat_of(caller, id))
    return await feed_response(request, service.player_feeds.seat_frames(seat, caller.player))


router = Router(
    "/v1",
    tags=["players"],
    route_handlers=[
        create_player,
        list_players,
        view_player,
        rename_player,
        replace_player_token,
        identify,
        vouch_for_key,
        list_my_games,
        follow_my_games,
        follow_my_seat,
    ],
)
