"""The routes under /v1/tournaments."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from litestar import Request, Response, Router, get, post
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.openapi.datastructures import ResponseSpec
from litestar.openapi.spec import (
    OpenAPIFormat,
    OpenAPIMediaType,
    OpenAPIType,
    Operation,
    RequestBody,
    Schema,
)
from litestar.params import JSONBody, PathParameter, QueryParameter
from litestar.response import Stream

from littletown.events import limits
from littletown.events.tournament import TournamentReceipt
from littletown.projections.tournament_view import TournamentView
from littletown.services.client import tournament_wire as wire
from littletown.services.client.wire import LONGEST_PAGE, PAGE
from littletown.services.server.bodies import read_json, shaped, too_large
from littletown.services.server.http.caching import UNCHANGED, encoded_answer
from littletown.services.server.http.callers import GameId, caller_of, operator_only, service_of
from littletown.services.server.http.games import Asking, Key
from littletown.services.server.http.problems import refusals
from littletown.services.server.http.streams import EVENTS, feed_response
from littletown.services.server.tournaments import Download, TournamentService

Option = Annotated[str | None, QueryParameter(description="Settles a doubt about the file.")]
Id = Annotated[str, PathParameter(description="A tournament's id: 12 hexadecimal digits.")]
EventId = Annotated[
    str | None,
    QueryParameter(
        max_length=64,
        description="The `id` of an event of a tournament's feed. The answer is at least as new "
        "as that event, and is worked out once for all who name it.",
    ),
]

_DIRECTING = refusals(403, 404, 409, 413, 422)


class _FieldRequest(Request[Any, Any, Any]):
    """A request that may name every entrant, and so may be as large as an entrants file."""

    async def body(self) -> bytes:
        try:
            return await super().body()
        except RequestEntityTooLarge:
            raise too_large(limits.ENTRANTS_FILE_BYTES) from None

    async def json(self) -> Any:
        value = read_json(await self.body() or b"{}", limits.ENTRANTS_FILE_BYTES)
        return shaped(value, self.route_handler.parsed_fn_signature.parameters["data"].annotation)


_WHOLE_FIELD: dict[str, Any] = {
    "request_class": _FieldRequest,
    "request_max_body_size": limits.ENTRANTS_FILE_BYTES,
}


@dataclass
class _TakesFile(Operation):
    def __post_init__(self) -> None:
        file = OpenAPIMediaType(Schema(type=OpenAPIType.STRING, format=OpenAPIFormat.BINARY))
        what = "Text, CSV, .xlsx or .ods."
        self.request_body = RequestBody({"application/octet-stream": file}, what, required=True)


def _directing(path: str, summary: str, status_code: int = 200, **more: Any) -> Callable[..., Any]:
    return post(
        path,
        status_code=status_code,
        guards=[operator_only],
        responses=_DIRECTING,
        summary=summary,
        **more,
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
    event: EventId = None,
) -> wire.TournamentPage:
    return await _service(request).page(limit, after, event)


@get(
    "/{id:str}",
    responses={**UNCHANGED, **refusals(404, 422)},
    summary="See a tournament's tables and standings",
)
async def view_tournament(
    request: Asking,
    id: Id,
    round: Annotated[int | None, QueryParameter(ge=1, description="Instead of the latest.")] = None,
    event: EventId = None,
) -> Response[TournamentView]:
    view = await _service(request).encoded_view(id, round, event)
    answer: Response[Any] = encoded_answer(
        request, view, "application/json", {"Cache-Control": "no-cache"}
    )
    return answer


@get("/{id:str}/me", responses=refusals(403, 404, 422), summary="See your own table and results")
async def view_as_entrant(request: Asking, id: Id, event: EventId = None) -> wire.EntrantView:
    return await _service(request).entrant(caller_of(request), id, event)


@get(
    "/{id:str}/events",
    media_type=EVENTS,
    responses=refusals(404, 422),
    summary="Learn when a tournament changes",
)
async def follow_tournament(
    request: Asking,
    id: Id,
    moves: Annotated[bool, QueryParameter(description="Also after moves at its tables.")] = False,
) -> Stream:
    """Server-sent events, each with only an `id`: one at once, then one a burst of changes."""
    frames = await service_of(request).change_feeds.tournament(id, moves=moves)
    return await feed_response(request, frames)


@get("/{id:str}/games/{game:str}", responses=refusals(404, 422), summary="Find a game's table")
async def find_table(request: Asking, id: Id, game: GameId) -> wire.GameTable:
    return await _service(request).table_of(id, game)


@get("/{id:str}/receipts", responses=refusals(403, 404, 422), summary="Get an entrant's receipts")
async def get_entrant_receipts(
    request: Asking, id: Id, name: Annotated[str, QueryParameter(description="The entrant.")]
) -> list[TournamentReceipt]:
    """For the operator. An entrant finds their own under `me`."""
    return await _service(request).receipts(caller_of(request), id, name)


@get(
    "/{id:str}/standings.csv",
    media_type="text/csv",
    responses=_file("text/csv", "The standings.", 404, 422),
    summary="Get the standings as CSV",
)
async def get_standings(
    request: Asking,
    id: Id,
    excel: Annotated[bool, QueryParameter(description="With a byte order mark.")] = False,
) -> Response[bytes]:
    """Excel needs the mark to show accents, so a browser gets it too. It would upset a program."""
    excel = excel or "text/html" in request.headers.get("Accept", "")
    return _saved(await _service(request).standings(id, excel=excel), "csv", "text/csv")


@get(
    "/{id:str}/archive",
    media_type="application/zip",
    responses=_file("application/zip", "The signed archive.", 403, 404, 422),
    summary="Get the archive",
)
async def get_archive(request: Asking, id: Id) -> Response[bytes]:
    """For anyone once the tournament has finished, and until then for the operator."""
    return _saved(await _service(request).archive(caller_of(request), id), "zip", "application/zip")


@_directing("/entrants", "Read an entrants file", operation_class=_TakesFile, **_WHOLE_FIELD)
async def read_entrants(
    request: Asking, name_column: Option = None, encoding: Option = None, sheet: Option = None
) -> wire.EntrantsFile:
    """The body is the file, or pasted text in UTF-8. Nothing is stored."""
    return await _service(request).read_entrants(
        caller_of(request), await request.body(), name_column, encoding, sheet
    )


@_directing("/", "Open a tournament", 201, **_WHOLE_FIELD)
async def open_tournament(
    request: Asking, data: JSONBody[wire.NewTournament], key: Key = None
) -> TournamentView:
    return await _service(request).open(caller_of(request), data, key)


@_directing("/{id:str}/sheet", "Get every entrant's link for the whole event")
async def get_link_sheet(request: Asking, id: Id) -> wire.LinkSheet:
    """It gives the same links each time, and ends no other link or token of these players."""
    return await _service(request).link_sheet(caller_of(request), id, _base_url(request))


@_directing("/{id:str}/lost-links", "Replace an entrant's lost link")
async def replace_lost_link(
    request: Asking, id: Id, data: JSONBody[wire.LostLink]
) -> wire.LinkSheet:
    """A sheet with that one link. All the player's earlier tokens end, in other events too."""
    return await _service(request).link_sheet(caller_of(request), id, _base_url(request), data)


@_directing("/{id:str}/rounds", "Pair the next round", 201)
async def pair_round(request: Asking, id: Id, key: Key = None) -> wire.PairedRound:
    """Each link is for one game. It gives 409 while a table has no result."""
    return await _service(request).pair(caller_of(request), id, _base_url(request), key)


@_directing("/{id:str}/pairings", "Pair the next round by hand", 201, **_WHOLE_FIELD)
async def pair_by_hand(
    request: Asking, id: Id, data: JSONBody[wire.HandPairing], key: Key = None
) -> wire.PairedRound:
    return await _service(request).pair(caller_of(request), id, _base_url(request), key, data)


@_directing("/{id:str}/links", "Replace links to this round's games", **_WHOLE_FIELD)
async def replace_links(request: Asking, id: Id, data: JSONBody[wire.NewLinks]) -> list[wire.Link]:
    return await _service(request).replace_links(caller_of(request), id, data, _base_url(request))


@_directing("/{id:str}/run", "Let the built-in bots play on", 202)
async def run_tournament(request: Asking, id: Id) -> TournamentView:
    """An event of only bots is paired and played to its end. Send it again after a restart."""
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
    _ruling("renamings", "rename_entrant", wire.Renaming, "Rename an entrant"),
    _ruling("take-backs", "take_back", wire.TakeBack, "Take back a pairing that nobody has begun"),
    _ruling("pause", "pause_round", wire.Pause, "Pause the round"),
    _ruling("resume", "resume_round", wire.Resumption, "Resume the round"),
    _ruling("stop", "stop_tournament", wire.EarlyEnd, "End the tournament early"),
]


def _service(request: Asking) -> TournamentService:
    return service_of(request).tournaments


def _base_url(request: Asking) -> str:
    return service_of(request).site.public_url or str(request.base_url)


def _saved(download: Download, ending: str, media_type: str) -> Response[bytes]:
    """The name keeps only letters and digits, so it can't break the header or name a path."""
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in download.title)
    name = "-".join("".join(kept).split()) or "tournament"
    plain = re.sub(r"[^A-Za-z0-9-]", "", unicodedata.normalize("NFKD", name)).strip("-")
    names = (
        f"filename=\"{plain or 'tournament'}.{ending}\"; filename*=UTF-8''{quote(name)}.{ending}"
    )
    headers = {"Content-Disposition": f"attachment; {names}"}
    return Response(download.data, media_type=media_type, headers=headers)


router = Router(
    "/v1/tournaments",
    tags=["tournaments"],
    route_handlers=[
        list_tournaments,
        view_tournament,
        get_standings,
        get_archive,
        view_as_entrant,
        follow_tournament,
        find_table,
        get_entrant_receipts,
        read_entrants,
        open_tournament,
        get_link_sheet,
        replace_lost_link,
        pair_round,
        pair_by_hand,
        replace_links,
        run_tournament,
        *_RULINGS,
    ],
)
