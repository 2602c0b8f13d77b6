"""Keeps spectators' feeds out of the last connections, which players need."""

from contextlib import suppress

from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.server.http.callers import Connection, caller_of, service_of


async def keep_room_for_players(request: Connection) -> None:
    if service_of(request).quotas.is_crowded and not await _is_own_feed(request):
        raise Unreachable("busy", "this server has no room for more spectators; try again later")


async def _is_own_feed(request: Connection) -> bool:
    caller = caller_of(request)
    if caller.operator or (caller.player and request.scope["path"].startswith("/v1/me/")):
        return True
    # The id may be a tournament's.
    with suppress(LittleTownError):
        if game := request.path_params.get("id"):
            return await service_of(request).viewer(caller, game) is not None
    return False
