"""What a game's page asks of the API, under the same rules of access as the other routes."""

from litestar import Router, get, post
from litestar.params import JSONBody
from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import View, view
from littletown.projections.choices import Choice, choices
from littletown.projections.recap import cells_touched, recap
from littletown.projections.timeline import Moment, timeline
from littletown.services.audit import Report, audit
from littletown.services.client import wire
from littletown.services.files.exports import read_export, write_export
from littletown.services.pages.drawing.owners import Owner, owners
from littletown.services.pages.scene import parts
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import After, Asking, At
from littletown.services.server.http.problems import refusals

_READING = refusals(403, 404, 422)


class Scene(Struct, frozen=True):
    """A view, drawn. `parts` are HTML for this release's own page, and may change with any other.

    `choices` are the legal moves if the caller is to move. `owners` are in turn order. `released`
    says that the deal is public, and `now` is the referee's time. `latest` is the running game's
    view when this is another position. `recap` numbers the records since the caller's last turn.
    """

    view: View
    choices: list[Choice]
    parts: dict[str, str]
    owners: list[Owner]
    released: bool
    now: int
    latest: View | None = None
    recap: list[int] = []


@get("/{id:str}/scene", responses=_READING, summary="See a game, drawn")
async def draw_game(request: Asking, id: GameId, at: At = None) -> Scene:
    service, caller = service_of(request), caller_of(request)
    log = await service.open(caller, id)
    released = await service.referee.released(log)
    viewer = await service.viewer(caller, id)
    table = log.at(at)
    seen = view(table, viewer, released=released)
    offered = choices(table.state) if _is_to_move(seen) and table.state else []
    latest = None if at is None else _running(log, viewer)
    return _scene(log, seen, offered, latest, released=released, now=service.referee.now())


@post(
    "/{id:str}/previews/scene",
    status_code=200,
    responses=refusals(403, 404, 409, 413, 422),
    summary="See a preview, drawn",
)
async def draw_preview(request: Asking, id: GameId, data: JSONBody[wire.NewPreview]) -> Scene:
    """In a game that has ended, it is drawn for whoever is to move."""
    service, caller = service_of(request), caller_of(request)
    log = await service.open(caller, id)
    released = await service.referee.released(log)
    seen, moves, state = await service.try_out(caller, id, data, as_mover=released)
    allowed = {str(move) for move in moves}
    offered = [each for each in choices(state) if each.move in allowed] if _is_to_move(seen) else []
    latest = _running(log, seen.viewer)
    return _scene(log, seen, offered, latest, released=released, now=service.referee.now())


def _is_to_move(seen: View) -> bool:
    return seen.viewer is not None and seen.viewer == seen.to_move


def _running(log: Log, viewer: str | None) -> View | None:
    return view(log.table, viewer) if log.table.status == "playing" else None


def _scene(
    log: Log, seen: View, offered: list[Choice], latest: View | None, *, released: bool, now: int
) -> Scene:
    names = [player.name for player in seen.players]
    missed = recap(log, seen.viewer) if seen.viewer and seen.move >= log.table.moves else []
    touched = {cell: names[seat] for cell, seat in cells_touched(missed)}
    return Scene(
        view=seen,
        choices=offered,
        parts=parts(seen, latest, touched),
        owners=[owners(names)[name] for name in names],
        released=released,
        now=now,
        latest=latest,
        recap=[record.seq for record in missed],
    )


@get("/{id:str}/timeline", responses=_READING, summary="List the records in words, with the scores")
async def list_moments(request: Asking, id: GameId, after: After = -1) -> list[Moment]:
    return timeline(await service_of(request).open(caller_of(request), id), after)


@get("/{id:str}/audit", responses=refusals(403, 404), summary="Audit a game")
async def audit_game(request: Asking, id: GameId) -> Report:
    """What `littletown verify` says of the export. For anyone once the deal is public."""
    service = service_of(request)
    log = await service.open(caller_of(request), id)
    await service.referee.check_released(log)
    return await service.background.run(log.table.head, _audited, write_export(log))


def _audited(export: bytes) -> Report:
    """As a `Log`, which passes though it may yet get its seal."""
    return audit(read_export(export))


router = Router(
    "/v1/games", tags=["pages"], route_handlers=[draw_game, draw_preview, list_moments, audit_game]
)
