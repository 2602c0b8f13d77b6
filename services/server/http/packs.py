"""The route that stores a pack."""

from dataclasses import dataclass

from litestar import Router, post
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.openapi.spec import OpenAPIMediaType, OpenAPIType, Operation, RequestBody, Schema

from littletown.services.client import wire
from littletown.services.server.bodies import too_large
from littletown.services.server.http.callers import caller_of, operator_only, service_of
from littletown.services.server.http.games import Asking, Key
from littletown.services.server.http.problems import refusals
from littletown.services.server.packs import UPLOAD_BYTES


@dataclass
class _TakesToml(Operation):
    def __post_init__(self) -> None:
        text = OpenAPIMediaType(Schema(type=OpenAPIType.STRING))
        self.request_body = RequestBody({"text/plain": text}, "A pack's TOML.", required=True)


@post(
    "/",
    guards=[operator_only],
    request_max_body_size=UPLOAD_BYTES,
    operation_class=_TakesToml,
    responses=refusals(403, 413, 422),
    summary="Store a pack",
)
async def store_pack(request: Asking, key: Key = None) -> wire.StoredPack:
    """For the operator. The same pack always gives the same hash, with a key or without."""
    try:
        toml = b"".join([part async for part in request.stream()])
    except RequestEntityTooLarge:
        raise too_large(UPLOAD_BYTES) from None
    return await service_of(request).store_pack(caller_of(request), toml)


router = Router("/v1/packs", tags=["packs"], route_handlers=[store_pack])
