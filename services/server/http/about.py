"""The routes that tell of the referee itself."""

from typing import Annotated, Any, Literal

from litestar import Request, Response, Router, get
from litestar.params import HeaderParameter, QueryParameter
from litestar.response import Stream
from msgspec import Struct

from littletown.services.client import wire
from littletown.services.server.http.callers import caller_of, service_of
from littletown.services.server.http.problems import refusals
from littletown.services.server.http.streams import EVENTS, feed_response
from littletown.services.server.monitoring import check_moves, metrics_text


class Health(Struct):
    status: Literal["ok"]


@get("/v1/about", responses=refusals(), summary="Learn what visitors may do here")
async def describe_server(request: Request[Any, Any, Any]) -> wire.About:
    return service_of(request).about


@get("/v1/events", media_type=EVENTS, responses=refusals(422), summary="Follow the whole server")
async def follow_server(
    request: Request[Any, Any, Any],
    after: Annotated[str | None, QueryParameter(description="The last event's `id`.")] = None,
    last: Annotated[str | None, HeaderParameter(name="Last-Event-ID")] = None,
) -> Stream:
    """Server-sent events of games and tournaments that start and end, from now on or `after`."""
    announcer = service_of(request).announcer
    return await feed_response(request, await announcer.frames(caller_of(request), last or after))


@get("/v1/key", responses=refusals(), summary="Get the key that signs receipts and seals")
async def get_key(request: Request[Any, Any, Any]) -> wire.PublicKey:
    return wire.PublicKey(service_of(request).referee.key.public)


@get("/healthz", responses=refusals(422), summary="Ask whether moves can be stored now")
async def check_health(
    request: Request[Any, Any, Any],
    only: Annotated[
        Literal["reads"] | None, QueryParameter(description="Ask only whether games can be read.")
    ] = None,
) -> Health:
    service = service_of(request)
    if only:
        await service.referee.journal.health.check_reads()
    else:
        await check_moves(service)
    return Health("ok")


@get("/metrics", media_type="text/plain", responses=refusals(), summary="Get Prometheus metrics")
async def get_metrics(request: Request[Any, Any, Any]) -> Response[bytes]:
    return Response(metrics_text(service_of(request)), media_type="text/plain; version=0.0.4")


router = Router(
    "/",
    tags=["referee"],
    route_handlers=[describe_server, follow_server, get_key, check_health, get_metrics],
)
