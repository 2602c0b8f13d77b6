"""Keeps spectators' feeds out of the last connections, which players need."""

from contextlib import suppress

from litestar.handlers import BaseRouteHandler

from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.server.http.callers import Connection, caller_of, service_of
from littletown.services.server.http.streams import EVENTS


async def keep_room_for_players(request: Connection, route: BaseRouteHandler) -> None:
    """A guard for every route, so that no feed can be left out."""
    if getattr(route, "media_type", None) != EVENTS or not service_of(request).quotas.is_crowded:
        return
    if not await _is_own_feed(request):
        raise Unreachable("busy", "this server has no room for more spectators; try again later")


async def _is_own_feed(request: Connection) -> bool:
    caller = caller_of(request)
    if caller.operator or (caller.player and request.scope["path"].startswith("/v1/me/")):
        return True
    # Any other answer would tell a hidden game from one that doesn't exist.
    with suppress(LittleTownError):
        if game := request.path_params.get("id"):
            return await service_of(request).viewer(caller, game) is not None
    return False
