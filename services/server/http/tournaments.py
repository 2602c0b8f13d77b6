"""The routes under /v1/tournaments."""

from collections.abc import Callable
from typing import Annotated, Any

from litestar import Request, Response, Router, get, post
from litestar.openapi.datastructures import ResponseSpec
from litestar.params import JSONBody, PathParameter, QueryParameter

from littletown.projections.tournament_view import TournamentView
from littletown.services.client import tournament_wire as wire
from littletown.services.client.wire import LONGEST_PAGE, PAGE
from littletown.services.server.http.callers import caller_of, operator_only, service_of
from littletown.services.server.http.games import Key
from littletown.services.server.http.problems import refusals
from littletown.services.server.tournaments import TournamentService
from littletown.services.tournaments.standings_csv import standings_csv

Asking = Request[Any, Any, Any]
Id = Annotated[str, PathParameter(description="A tournament's id: 12 hexadecimal digits.")]

_DIRECTING = refusals(403, 404, 409, 413, 422)


def _directing(path: str, summary: str, status_code: int = 200) -> Callable[..., Any]:
    return post(
        path, status_code=status_code, guards=[operator_only], responses=_DIRECTING, summary=summary
    )


def _file(media_type: str, description: str, *statuses: int) -> dict[int, ResponseSpec]:
    found = ResponseSpec(
        bytes, generate_examples=False, description=description, media_type=media_type
    )
    return {200: found, **refusals(*statuses)}


@get("/", responses=refusals(422), summary="List tournaments, newest first")
async def list_tournaments(
    request: Asking,
    limit: Annotated[int, QueryParameter(ge=1, le=LONGEST_PAGE)] = PAGE,
    after: Annotated[str | None, QueryParameter(description="The last page's `next`.")] = None,
) -> wire.TournamentPage:
    return await _service(request).page(limit, after)


@get("/{id:str}", responses=refusals(404, 422), summary="See a tournament's tables and standings")
async def view_tournament(
    request: Asking,
    id: Id,
    round: Annotated[int | None, QueryParameter(ge=1, description="Instead of the latest.")] = None,
) -> TournamentView:
    return await _service(request).view(id, round)


@get(
    "/{id:str}/standings.csv",
    media_type="text/csv",
    responses=_file("text/csv", "The standings.", 404, 422),
    summary="Get the standings as CSV",
)
async def get_standings(request: Asking, id: Id) -> Response[bytes]:
    text = standings_csv((await _service(request).view(id)).standings)
    return Response(text.encode(), media_type="text/csv", headers=_saved_as(f"{id}.csv"))


@get(
    "/{id:str}/archive",
    media_type="application/zip",
    responses=_file("application/zip", "The signed archive.", 403, 404, 422),
    summary="Get the archive",
)
async def get_archive(request: Asking, id: Id) -> Response[bytes]:
    """For anyone once the tournament has finished, and until then for the operator."""
    archive = await _service(request).archive(caller_of(request), id)
    return Response(archive, media_type="application/zip", headers=_saved_as(f"{id}.zip"))


@_directing("/", "Open a tournament", 201)
async def open_tournament(request: Asking, data: JSONBody[wire.NewTournament]) -> TournamentView:
    return await _service(request).open(caller_of(request), data)


@_directing("/{id:str}/rounds", "Pair the next round", 201)
async def pair_round(request: Asking, id: Id) -> wire.PairedRound:
    """The links are shown this once. It gives 409 while a table has no result."""
    return await _service(request).pair(caller_of(request), id, str(request.base_url))


@_directing("/{id:str}/links", "Replace players' links")
async def replace_links(request: Asking, id: Id, data: JSONBody[wire.NewLinks]) -> list[wire.Link]:
    return await _service(request).replace_links(
        caller_of(request), id, data, str(request.base_url)
    )


@_directing("/{id:str}/run", "Let the built-in bots play on", 202)
async def run_tournament(request: Asking, id: Id) -> TournamentView:
    """Bots alone play to the end, and among people this round. Ask again after a restart."""
    return await _service(request).run(caller_of(request), id)


def _ruling(path: str, name: str, asked: type[wire.Ruling], summary: str) -> Any:
    """The route for one kind of ruling. `name` goes into the OpenAPI document."""

    async def rule(request: Asking, id: Id, data: Any, key: Key = None) -> TournamentView:
        return await _service(request).rule(caller_of(request), id, data, key)

    rule.__name__ = name
    rule.__annotations__["data"] = JSONBody[asked]  # type: ignore[misc, valid-type]
    return _directing(f"/{{id:str}}/{path}", summary)(rule)


_RULINGS = [
    _ruling("entries", "enter_late", wire.NewEntrant, "Enter someone late"),
    _ruling("withdrawals", "withdraw", wire.Withdrawal, "Withdraw someone"),
    _ruling("no-shows", "record_no_show", wire.NoShow, "Forfeit someone's table"),
    _ruling("results", "report_result", wire.CardboardResult, "Enter a result from cardboard"),
    _ruling("corrections", "correct_result", wire.Correction, "Correct a table's result"),
    _ruling("penalties", "penalise", wire.Penalty, "Take points off"),
    _ruling("clock", "set_clock", wire.NewClock, "Set the clock of the coming rounds"),
    _ruling("stop", "stop_tournament", wire.EarlyEnd, "End the tournament early"),
]


def _service(request: Asking) -> TournamentService:
    return service_of(request).tournaments


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


router = Router(
    "/v1/tournaments",
    tags=["tournaments"],
    route_handlers=[
        list_tournaments,
        view_tournament,
        get_standings,
        get_archive,
        open_tournament,
        pair_round,
        replace_links,
        run_tournament,
        *_RULINGS,
    ],
)
