"""The routes that tell of the referee itself, and of the caller."""

from typing import Any, Literal

from litestar import Request, Response, Router, get
from msgspec import Struct

from littletown.events.errors import Unreachable
from littletown.services.client import wire
from littletown.services.server.http.callers import caller_of, service_of
from littletown.services.server.http.problems import refusals


class Health(Struct):
    status: Literal["ok"]


@get("/v1/about", responses=refusals(), summary="Learn what visitors may do here")
async def describe_server(request: Request[Any, Any, Any]) -> wire.About:
    return service_of(request).about


@get("/v1/me", responses=refusals(), summary="Learn whose token this is")
async def identify(request: Request[Any, Any, Any]) -> wire.Identity:
    return caller_of(request).identity


@get("/v1/key", responses=refusals(), summary="Get the key that signs receipts and seals")
async def get_key(request: Request[Any, Any, Any]) -> wire.PublicKey:
    return wire.PublicKey(service_of(request).referee.key.public)


@get("/healthz", responses=refusals(), summary="Ask whether moves can be stored now")
async def check_health(request: Request[Any, Any, Any]) -> Health:
    if not await service_of(request).referee.journal.healthy():
        raise Unreachable("nats-down", "NATS is away")
    return Health("ok")


@get("/metrics", media_type="text/plain", responses=refusals(), summary="Get Prometheus metrics")
async def get_metrics(request: Request[Any, Any, Any]) -> Response[bytes]:
    return Response(service_of(request).metrics.text(), media_type="text/plain; version=0.0.4")


router = Router(
    "/",
    tags=["referee"],
    route_handlers=[describe_server, identify, get_key, check_health, get_metrics],
)
