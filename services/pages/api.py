"""What a game's page asks of the API, under the same rules of access as the other routes."""

import asyncio
from functools import lru_cache

from litestar import Router, get
from msgspec import Struct

from littletown.aggregate.game.log import Log
from littletown.projections.choices import Choice, choices
from littletown.projections.timeline import Moment, timeline
from littletown.projections.view import View, view
from littletown.services.audit import Report, audit
from littletown.services.pages.drawing.owners import Owner, owners
from littletown.services.pages.scene import parts
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import After, Asking, At
from littletown.services.server.http.problems import refusals

_READING = refusals(403, 404, 422)


class Scene(Struct, frozen=True):
    """A view, drawn. `parts` are HTML for this release's own page, and may change with any other.

    `choices` are the legal moves if the caller is to move. `owners` are in turn order. `released`
    says that the deal is public, and `now` is the referee's time.
    """

    view: View
    choices: list[Choice]
    parts: dict[str, str]
    owners: list[Owner]
    released: bool
    now: int


@get("/{id:str}/scene", responses=_READING, summary="See a game, drawn")
async def draw_game(request: Asking, id: GameId, at: At = None) -> Scene:
    service, caller = service_of(request), caller_of(request)
    log = await service.open(caller, id)
    released = await service.referee.released(log)
    viewer = await service.viewer(caller, id)
    table = log.at(at)
    seen = view(table, viewer, released=released)
    to_move = seen.viewer is not None and seen.viewer == seen.to_move
    names = [player.name for player in seen.players]
    return Scene(
        view=seen,
        choices=choices(table.state) if to_move and table.state else [],
        parts=parts(seen),
        owners=[owners(names)[name] for name in names],
        released=released,
        now=service.referee.now(),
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
    return await asyncio.to_thread(_audited, log, log.table.head)


@lru_cache(maxsize=16)
def _audited(log: Log, head: str) -> Report:
    """`head` is part of the cache's key, since a log that has ended may yet get its seal."""
    return audit(log)


router = Router("/v1/games", tags=["pages"], route_handlers=[draw_game, list_moments, audit_game])
