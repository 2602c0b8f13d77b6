"""The routes under /v1/tournaments."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from litestar import Request, Response, Router, get, post
from litestar.openapi.datastructures import ResponseSpec
from litestar.params import JSONBody, PathParameter, QueryParameter

from littletown.aggregate.packs.layers import BUILT_IN, builtin_pack, default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.tournament.pairing import status
from littletown.events.errors import Forbidden, InvalidInput, NotFound, quoted
from littletown.events.text import check_name
from littletown.events.tournament import ClockSet, Entrant
from littletown.projections.tournament_view import TournamentView
from littletown.services.bots import check_bot
from littletown.services.client import tournament_wire as wire
from littletown.services.client.wire import LONGEST_PAGE, PAGE
from littletown.services.server.http.callers import caller_of, operator_only, service_of
from littletown.services.server.http.games import Key
from littletown.services.server.http.problems import refusals
from littletown.services.server.tournaments import Host, host_of
from littletown.services.store.tournaments import Decide, command_for
from littletown.services.tournaments import rulings
from littletown.services.tournaments.links import as_links, paired_round
from littletown.services.tournaments.standings_csv import standings_csv
from littletown.services.tournaments.terms import opening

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
    host = _host(request)
    for each in await host.director.summaries():
        if each.status == "playing":
            await host.look(each.tournament)
    found = await host.director.summaries()
    ids = [each.tournament for each in found]
    if after is not None and after not in ids:
        raise InvalidInput("bad-cursor", f"{quoted(after)} is not the `next` of any page")
    start = 0 if after is None else ids.index(after) + 1
    page = found[start : start + limit]
    return wire.TournamentPage(page, page[-1].tournament if start + limit < len(found) else None)


@get("/{id:str}", responses=refusals(404, 422), summary="See a tournament's tables and standings")
async def view_tournament(
    request: Asking,
    id: Id,
    round: Annotated[int | None, QueryParameter(ge=1, description="Instead of the latest.")] = None,
) -> TournamentView:
    host = _host(request)
    return host.view(await host.look(id), round)


@get(
    "/{id:str}/standings.csv",
    media_type="text/csv",
    responses=_file("text/csv", "The standings.", 404, 422),
    summary="Get the standings as CSV",
)
async def get_standings(request: Asking, id: Id) -> Response[bytes]:
    host = _host(request)
    text = standings_csv(host.view(await host.look(id)).standings)
    return Response(text.encode(), media_type="text/csv", headers=_saved_as(f"{id}.csv"))


@get(
    "/{id:str}/archive",
    media_type="application/zip",
    responses=_file("application/zip", "The signed archive.", 403, 404, 422),
    summary="Get the archive",
)
async def get_archive(request: Asking, id: Id) -> Response[bytes]:
    """For anyone once the tournament has finished, and until then for the operator."""
    host = _host(request)
    tournament = await host.look(id)
    if status(tournament) != "finished" and not caller_of(request).operator:
        raise Forbidden("unfinished", "the archive is public once the tournament has finished")
    archive = await host.archive(tournament)
    return Response(archive, media_type="application/zip", headers=_saved_as(f"{id}.zip"))


@_directing("/", "Open a tournament", 201)
async def open_tournament(request: Asking, data: JSONBody[wire.NewTournament]) -> TournamentView:
    pack = await _pack(request, data)
    opened = opening(
        data.name,
        [_entrant(each) for each in data.entrants],
        data.format,
        pack,
        table=data.table,
        rounds=data.rounds,
        variant=data.variant,
        board=data.board,
        market=data.market,
        mirrored=data.mirrored,
        cardboard=data.cardboard,
        clock=data.clock,
    )
    host = _host(request)
    return host.view(await host.director.open(opened, pack))


@_directing("/{id:str}/rounds", "Pair the next round", 201)
async def pair_round(request: Asking, id: Id) -> wire.PairedRound:
    """The links are shown this once. It gives 409 while a table has no result."""
    director = _host(request).director
    tournament = await director.pair(id)
    return paired_round(tournament, await director.issue_tokens(tournament), str(request.base_url))


@_directing("/{id:str}/links", "Replace players' links")
async def replace_links(request: Asking, id: Id, data: JSONBody[wire.NewLinks]) -> list[wire.Link]:
    director = _host(request).director
    tokens = await director.issue_tokens(await director.catch_up(id), data.names)
    return as_links(tokens, str(request.base_url))


@_directing("/{id:str}/run", "Let the built-in bots play on", 202)
async def run_tournament(request: Asking, id: Id) -> TournamentView:
    """Bots alone play to the end, and among people this round. Ask again after a restart."""
    host = _host(request)
    await host.start(id)
    return host.view(await host.director.logs.load(id))


@_directing("/{id:str}/entries", "Enter someone late")
async def enter_late(
    request: Asking, id: Id, data: JSONBody[wire.NewEntrant], key: Key = None
) -> TournamentView:
    new = _entrant(data)
    return await _decide(request, id, data, key, lambda t: rulings.late_entry(t, new.name, new.bot))


@_directing("/{id:str}/withdrawals", "Withdraw someone")
async def withdraw(
    request: Asking, id: Id, data: JSONBody[wire.Withdrawal], key: Key = None
) -> TournamentView:
    return await _decide(
        request, id, data, key, lambda t: rulings.withdrawal(t, data.name, data.reason)
    )


@_directing("/{id:str}/no-shows", "Forfeit someone's table")
async def record_no_show(
    request: Asking, id: Id, data: JSONBody[wire.NoShow], key: Key = None
) -> TournamentView:
    return await _decide(request, id, data, key, lambda t: rulings.no_show(t, data.name))


@_directing("/{id:str}/results", "Enter a result from cardboard")
async def report_result(
    request: Asking, id: Id, data: JSONBody[wire.CardboardResult], key: Key = None
) -> TournamentView:
    return await _decide(
        request, id, data, key, lambda t: rulings.cardboard_result(t, data.scores, data.places)
    )


@_directing("/{id:str}/corrections", "Correct a table's result")
async def correct_result(
    request: Asking, id: Id, data: JSONBody[wire.Correction], key: Key = None
) -> TournamentView:
    ruling = (data.round, data.scores, data.places, data.reason, data.absent)
    return await _decide(request, id, data, key, lambda t: rulings.correction(t, *ruling))


@_directing("/{id:str}/penalties", "Take points off")
async def penalise(
    request: Asking, id: Id, data: JSONBody[wire.Penalty], key: Key = None
) -> TournamentView:
    return await _decide(
        request, id, data, key, lambda t: rulings.penalty(t, data.name, data.points, data.reason)
    )


@_directing("/{id:str}/clock", "Set the clock of the coming rounds")
async def set_clock(
    request: Asking, id: Id, data: JSONBody[wire.NewClock], key: Key = None
) -> TournamentView:
    return await _decide(request, id, data, key, lambda _: ClockSet(data.clock))


@_directing("/{id:str}/stop", "End the tournament early")
async def stop_tournament(
    request: Asking, id: Id, data: JSONBody[wire.EarlyEnd], key: Key = None
) -> TournamentView:
    return await _decide(request, id, data, key, lambda _: rulings.early_end(data.reason))


def _host(request: Asking) -> Host:
    return host_of(service_of(request))


async def _decide(
    request: Asking, id: str, data: msgspec.Struct, key: str | None, decide: Decide
) -> TournamentView:
    host = _host(request)
    command = None if key is None else command_for(key, ascii(data).encode())
    return host.view(await host.director.decide(id, decide, command))


def _entrant(asked: str | wire.NewEntrant) -> Entrant:
    if isinstance(asked, str):
        return Entrant(check_name(asked))
    return Entrant(check_name(asked.name), check_bot(asked.bot) if asked.bot else None)


async def _pack(request: Asking, asked: wire.NewTournament) -> Pack:
    """Never a path: a remote caller does not choose what this machine reads."""
    if asked.pack is None:
        return default_pack(asked.variant)
    if asked.pack in BUILT_IN:
        return builtin_pack(asked.pack)
    try:
        return await service_of(request).referee.store.pack(asked.pack)
    except NotFound as error:
        raise InvalidInput(error.code, error.message) from None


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
        enter_late,
        withdraw,
        record_no_show,
        report_result,
        correct_result,
        penalise,
        set_clock,
        stop_tournament,
    ],
)
