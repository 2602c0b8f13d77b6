"""The lobby's feed, and the row of a game that a browser remembers. Neither is public API."""

from litestar import Router, get
from litestar.response import Stream
from msgspec import Struct
from msgspec.structs import replace

from littletown.projections.summary import Summary, summary
from littletown.services.bots.built_ins import BUILT_IN
from littletown.services.bots.lineup import recall_bots
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import Asking
from littletown.services.server.http.streams import EVENTS, feed_response


class ListedGame(Struct, frozen=True):
    """A game's row in the list. `bots` names the built-in bot of each seat that has one."""

    summary: Summary
    bots: dict[str, str]


@get("/games/{id:str}/summary")
async def summarise_game(request: Asking, id: GameId) -> ListedGame:
    service = service_of(request)
    game = summary(await service.open(caller_of(request), id))
    bots = await service.seats.bots(id) | await recall_bots(service.referee.journal, id)
    seats = [replace(seat, bot=seat.name in bots) for seat in game.players]
    # Any other bot is a class or a command line on the operator's machine, which stays private.
    built_in = {name: bot for name, bot in bots.items() if bot in BUILT_IN}
    return ListedGame(replace(game, players=seats), built_in)


@get("/lobby/events", media_type=EVENTS)
async def follow_lobby(request: Asking) -> Stream:
    return await feed_response(request, service_of(request).change_feeds.lobby())


router = Router("/v1", route_handlers=[summarise_game, follow_lobby])
