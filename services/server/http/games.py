"""The routes under /v1/games."""

from typing import Annotated, Any

from litestar import Request, Response, Router, get, post
from litestar.handlers import BaseRouteHandler
from litestar.openapi.datastructures import ResponseSpec
from litestar.params import HeaderParameter, JSONBody, QueryParameter
from litestar.response import Stream

from littletown.aggregate.game.table import Status
from littletown.aggregate.views.view import View
from littletown.projections.feed import Event
from littletown.services.client import wire
from littletown.services.server.http.callers import (
    Connection,
    GameId,
    caller_of,
    operator_only,
    service_of,
)
from littletown.services.server.http.problems import refusals
from littletown.services.server.http.streams import EVENTS, game_feed

Asking = Request[Any, Any, Any]
At = Annotated[int | None, QueryParameter(ge=0, description="The position after this many moves.")]
After = Annotated[int, QueryParameter(ge=-1, description="The number of the last record you have.")]
Key = Annotated[
    str | None,
    HeaderParameter(
        name="Idempotency-Key",
        description="The same request with the same key gets the first answer again, for good.",
    ),
]
StatusFilter = Annotated[Status | None, QueryParameter()]
Limit = Annotated[int, QueryParameter(ge=1, le=wire.LONGEST_PAGE)]
Cursor = Annotated[str | None, QueryParameter(description="The last page's `next`.")]

_LINES = "application/x-ndjson"
_READING = refusals(403, 404, 422)
_WRITING = refusals(403, 404, 409, 413, 422)


async def _may_create(request: Connection, _: BaseRouteHandler) -> None:
    """Before the body is read, so that a stranger is told 401 whatever they sent."""
    service_of(request).opener.check_may_create(caller_of(request))


@post("/", guards=[_may_create], responses=_WRITING, summary="Create a game")
async def create_game(
    request: Asking, data: JSONBody[wire.NewGame], key: Key = None
) -> wire.Seated:
    """For the operator, and for a player on an open server. Tokens are shown this once."""
    return await service_of(request).create(caller_of(request), data, key)


@get("/", responses=refusals(404, 422), summary="List games, newest first")
async def list_games(
    request: Asking,
    *,
    status: StatusFilter = None,
    player: Annotated[str | None, QueryParameter(description="A name, or a player's id.")] = None,
    q: Annotated[str | None, QueryParameter(description="Part of a name, in any case.")] = None,
    tournament: Annotated[str | None, QueryParameter(description="Its name or id.")] = None,
    forks: Annotated[bool | None, QueryParameter(description="Only forks, or none.")] = None,
    since: Annotated[int | None, QueryParameter(ge=0, description="A time, in ms.")] = None,
    limit: Limit = wire.PAGE,
    after: Cursor = None,
) -> wire.GamePage:
    asked = wire.Listing(status, player, limit, after, q, tournament, forks, since)
    return await service_of(request).page(caller_of(request), asked)


@get("/{id:str}", responses=_READING, summary="See a game")
async def view_game(request: Asking, id: GameId, at: At = None) -> View:
    """A seat sees its own objectives. Anyone else, the operator too, sees a spectator's view."""
    return await service_of(request).view(caller_of(request), id, at)


@get("/{id:str}/moves", responses=_READING, summary="List the legal moves")
async def list_moves(request: Asking, id: GameId, at: At = None) -> list[str]:
    return await service_of(request).moves(caller_of(request), id, at)


@post("/{id:str}/moves", status_code=200, responses=_WRITING, summary="Make a move")
async def make_move(
    request: Asking, id: GameId, data: JSONBody[wire.NewMove], key: Key = None
) -> wire.Played:
    """For the seat to move. It gives 409 if `at` is stale, and 422 if the move is illegal."""
    return await service_of(request).move(caller_of(request), id, data, key)


@post("/{id:str}/previews", status_code=200, responses=_WRITING, summary="Try moves out")
async def preview_moves(
    request: Asking, id: GameId, data: JSONBody[wire.NewPreview]
) -> wire.Preview:
    """For the seat to move, and for anyone once the deal is public. It stores nothing."""
    return await service_of(request).preview(caller_of(request), id, data)


@post("/{id:str}/join", status_code=200, responses=_WRITING, summary="Join a waiting game")
async def join_game(
    request: Asking, id: GameId, data: JSONBody[wire.Joining], key: Key = None
) -> wire.Recorded:
    """For a seat. The nonce goes into the deal, which is made when the last player has joined."""
    return await service_of(request).join(caller_of(request), id, data, key)


@post("/{id:str}/resign", status_code=200, responses=_WRITING, summary="Resign")
async def resign_game(
    request: Asking, id: GameId, data: JSONBody[wire.Resigning], key: Key = None
) -> wire.Recorded:
    """For a seat, on anyone's turn."""
    return await service_of(request).resign(caller_of(request), id, data, key)


@post(
    "/{id:str}/abort",
    status_code=200,
    guards=[operator_only],
    responses=_WRITING,
    summary="End a game with no result",
)
async def abort_game(
    request: Asking, id: GameId, data: JSONBody[wire.Aborting], key: Key = None
) -> wire.Recorded:
    """For the operator. The reason is public."""
    return await service_of(request).abort(caller_of(request), id, data, key)


@post(
    "/{id:str}/clock",
    status_code=200,
    guards=[operator_only],
    responses=_WRITING,
    summary="Pause, resume or add time",
)
async def change_clock(
    request: Asking, id: GameId, data: JSONBody[wire.ClockChange], key: Key = None
) -> wire.Recorded:
    """For the operator. Each change is a record in the log."""
    return await service_of(request).change_clock(caller_of(request), id, data, key)


@post(
    "/{id:str}/tokens",
    status_code=200,
    guards=[operator_only],
    responses=refusals(403, 404, 413),
    summary="Replace a seat's token",
)
async def replace_token(request: Asking, id: GameId, data: JSONBody[wire.NewToken]) -> wire.Seat:
    """For the operator. The seat's old token stops working."""
    return await service_of(request).replace_token(caller_of(request), id, data)


@post("/{id:str}/forks", responses=_WRITING, summary="Fork a game")
async def fork_game(
    request: Asking, id: GameId, data: JSONBody[wire.NewFork], key: Key = None
) -> wire.Seated:
    """For anyone once the deal is public, and until then for the operator."""
    return await service_of(request).fork(caller_of(request), id, data, key)


@get("/{id:str}/history", responses=_READING, summary="List the events so far")
async def list_events(request: Asking, id: GameId, after: After = -1) -> list[Event]:
    return await service_of(request).history(caller_of(request), id, after)


@get(
    "/{id:str}/events",
    media_type=EVENTS,
    responses={
        **_READING,
        204: ResponseSpec(None, description="The log is sealed, and you have all of it."),
    },
    summary="Follow a game",
)
async def follow_game(
    request: Asking,
    id: GameId,
    after: After = -1,
    last: Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=-1)] = None,
) -> Stream:
    """Server-sent events: `id` is a record's number and `data` an Event. It ends after the seal."""
    after = after if last is None else last
    return await game_feed(request, id, after, service_of(request).feeds.read)


@get("/{id:str}/log", media_type=_LINES, responses=refusals(403, 404), summary="Export a game")
async def export_game(request: Asking, id: GameId) -> Response[bytes]:
    """It holds every secret: for anyone once the deal is public, and until then the operator."""
    export = await service_of(request).export(caller_of(request), id)
    name = {"Content-Disposition": f'attachment; filename="{id}.jsonl"'}
    return Response(export, media_type=_LINES, headers=name)


@get("/{id:str}/pack", responses=refusals(403, 404), summary="Get a game's pack")
async def get_pack(request: Asking, id: GameId) -> Response[dict[str, Any]]:
    """The canonical bytes, whose SHA-256 is the view's `pack`."""
    canonical: Any = (await service_of(request).open(caller_of(request), id)).pack.canonical
    return Response(canonical)


router = Router(
    "/v1/games",
    tags=["games"],
    route_handlers=[
        create_game,
        list_games,
        view_game,
        list_moves,
        make_move,
        preview_moves,
        join_game,
        resign_game,
        abort_game,
        change_clock,
        replace_token,
        fork_game,
        list_events,
        follow_game,
        export_game,
        get_pack,
    ],
)
