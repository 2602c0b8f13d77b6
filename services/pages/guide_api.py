"""How to play a game, its ending, its tournament table and hints. None of it is public API."""

from typing import Annotated

from litestar import Response, Router, get, post
from litestar.params import JSONBody
from msgspec import Meta, Struct
from msgspec.json import encode

from littletown.aggregate.game.log import Log
from littletown.aggregate.views.view import view
from littletown.events.errors import DamagedLog, Forbidden, NotFound
from littletown.services.bots.lineup import recall_bots
from littletown.services.client import tournament_wire
from littletown.services.pages.ending import ending
from littletown.services.pages.hints import MOST_UNCONFIRMED, gets_hints, hint
from littletown.services.pages.how_to_play import how_to_play
from littletown.services.server.http.caching import game_answer
from littletown.services.server.http.callers import GameId, caller_of, service_of
from littletown.services.server.http.games import Asking
from littletown.services.server.service import Service


class Numbers(Struct, frozen=True):
    """Those of the game's pack that the tips tell."""

    toll: int
    resource_price: int
    hunger_penalty: int
    coins_per_point: int


class Guide(Struct, frozen=True):
    """`how_to_play` and `ending` are HTML for this release's own page, and may change.

    `hints` says that the caller may ask for them, and `deal_public` that anyone may fork the game.
    `venue` is its table in a tournament.
    """

    numbers: Numbers
    how_to_play: str
    ending: str | None
    hints: bool
    deal_public: bool
    venue: tournament_wire.GameTable | None


class HintWanted(Struct, frozen=True, forbid_unknown_fields=True):
    """`moves` are those of this turn that are not yet confirmed."""

    moves: Annotated[list[str], Meta(max_length=MOST_UNCONFIRMED)] = []


class Hint(Struct, frozen=True):
    move: str


@get("/{id:str}/guide")
async def explain_game(request: Asking, id: GameId) -> Response[Guide]:
    service = service_of(request)
    log = await service.open(caller_of(request), id)
    pack, venue = log.pack, await _venue(service, log)
    numbers = Numbers(pack.toll, pack.resource_price, pack.hunger_penalty, pack.coins_per_point)
    deal_public = await service.referee.is_deal_public(log)

    async def make(viewer: str | None, released: bool) -> bytes:
        seen = view(log.table, viewer, released=released)
        guide = Guide(
            numbers=numbers,
            how_to_play=str(how_to_play(log.table.box)),
            ending=str(ending(seen, pack)) if seen.status == "finished" else None,
            hints=viewer is not None and gets_hints(log.table, viewer, await _bots(service, id)),
            deal_public=released or deal_public,
            venue=venue,
        )
        return encode(guide)

    about = ("guide", deal_public, encode(venue))
    return await game_answer(request, log, about, make, lasting=False)


@post("/{id:str}/hint", status_code=200)
async def give_hint(request: Asking, id: GameId, data: JSONBody[HintWanted]) -> Hint:
    """For a seat whose rivals are all bots, outside tournaments. It stores nothing."""
    service, caller = service_of(request), caller_of(request)
    log = await service.open(caller, id)
    name = await service.viewer(caller, id)
    if name is None:
        raise caller.refusal("seat-only", "the token of a seat in this game")
    if not gets_hints(log.table, name, await _bots(service, id)):
        raise Forbidden("no-hints", "hints are only for games against bots, outside tournaments")
    return Hint(str(hint(view(log.table, name), log.pack, data.moves)))


async def _bots(service: Service, game: str) -> list[str]:
    """The seats of the house bots, and of those of `play --web`."""
    return [*await service.seats.bots(game) | await recall_bots(service.referee.journal, game)]


async def _venue(service: Service, log: Log) -> tournament_wire.GameTable | None:
    if log.table.forked or (tournament := log.table.created.tournament) is None:
        return None
    try:
        return await service.tournaments.table_of(tournament, log.id)
    except (NotFound, DamagedLog):
        # An imported game comes without its tournament, and a game outlives a damaged one.
        return None


router = Router("/v1/games", route_handlers=[explain_game, give_hint], include_in_schema=False)
