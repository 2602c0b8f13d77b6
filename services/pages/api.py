"""What a game's page asks of the API, under the same rules of access as the other routes."""

from functools import partial

from litestar import Response, Router, get, post
from litestar.params import JSONBody
from litestar.response import Stream
from msgspec.json import encode
from msgspec.structs import asdict

from littletown.projections.choices import choices
from littletown.projections.timeline import Moment, timeline
from littletown.services.audit import Report, audit
from littletown.services.client import wire
from littletown.services.files.exports import read_export, write_export
from littletown.services.pages.scene import Drawn, draw, draw_stored, is_to_move
from littletown.services.pages.scene_feed import scene_events
from littletown.services.server.http.caching import UNCHANGED, game_answer
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import After, Asking, At
from littletown.services.server.http.problems import refusals
from littletown.services.server.http.streams import game_feed

_READING = refusals(403, 404, 422) | UNCHANGED


class Scene(Drawn, frozen=True, kw_only=True):
    """A view, drawn. `parts` are HTML for this release's own page, and may change with any other.

    `choices` are the legal moves if the caller is to move. `owners` are in turn order. `released`
    says that the deal is public, and `now` is the referee's time. `latest` is the running game's
    view when this is another position. `recap` numbers the records since the caller's last turn.
    """

    now: int


@get("/{id:str}/scene", responses=_READING, summary="See a game, drawn")
async def draw_game(request: Asking, id: GameId, at: At = None) -> Response[Scene]:
    log = await service_of(request).open(caller_of(request), id)

    async def make(viewer: str | None, released: bool) -> bytes:
        return encode(draw_stored(log, viewer, at, released=released))

    return await game_answer(
        request, log, ("scene", at), make, looking_back=at is not None, timed=True
    )


@get("/{id:str}/scene/events", include_in_schema=False)
async def follow_scenes(request: Asking, id: GameId, after: After = -1) -> Stream:
    """A spectator's scenes, whoever asks. It is for this release's own page."""
    return await game_feed(request, id, after, partial(scene_events, service_of(request)))


@post("/{id:str}/previews/scene", status_code=200, include_in_schema=False)
async def draw_preview(request: Asking, id: GameId, data: JSONBody[wire.NewPreview]) -> Scene:
    """In a game that has ended, it is drawn for whoever is to move."""
    service, caller = service_of(request), caller_of(request)
    log = await service.open(caller, id)
    released = await service.referee.released(log)
    seen, moves, state = await service.try_out(caller, id, data, as_mover=released)
    allowed = {str(move) for move in moves}
    offered = [each for each in choices(state) if each.move in allowed] if is_to_move(seen) else []
    drawn = draw(log, seen, offered, released=released, is_latest=False)
    return Scene(**asdict(drawn), now=service.referee.now())


@get("/{id:str}/timeline", responses=_READING, summary="List the records in words, with the scores")
async def list_moments(request: Asking, id: GameId, after: After = -1) -> Response[list[Moment]]:
    log = await service_of(request).open(caller_of(request), id)

    async def make(*_: object) -> bytes:
        return encode(timeline(log, after))

    return await game_answer(request, log, ("timeline", after), make)


@get("/{id:str}/audit", responses=refusals(403, 404) | UNCHANGED, summary="Audit a game")
async def audit_game(request: Asking, id: GameId) -> Response[Report]:
    """What `littletown verify` says of the export. For anyone once the deal is public."""
    service = service_of(request)
    log = await service.open(caller_of(request), id)
    await service.referee.check_released(log)

    async def make(*_: object) -> bytes:
        return await service.background.run(log.table.head, _audited, write_export(log))

    return await game_answer(request, log, "audit", make)


def _audited(export: bytes) -> bytes:
    """As a `Log`, which passes though it may yet get its seal."""
    return encode(audit(read_export(export)))


router = Router(
    "/v1/games",
    tags=["pages"],
    route_handlers=[draw_game, follow_scenes, draw_preview, list_moments, audit_game],
)
