"""The routers, put together as one application."""

from typing import Any

from litestar import Litestar, Request, Response
from litestar.datastructures import URL
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp, ControllerRouterHandler

from littletown.events import limits
from littletown.services.pages import api as page_api
from littletown.services.pages import guide_api, review_api
from littletown.services.pages import routes as pages
from littletown.services.pages.replies import missing_page
from littletown.services.server.bodies import read_json, shaped
from littletown.services.server.http import about, games, packs, players, tournaments
from littletown.services.server.http.callers import service_of
from littletown.services.server.http.direct import DirectMoves
from littletown.services.server.http.document import document
from littletown.services.server.http.problems import refuse

ROUTERS: list[ControllerRouterHandler] = [
    about.router,
    games.router,
    packs.router,
    players.router,
    tournaments.router,
    page_api.router,
    guide_api.router,
    review_api.router,
    pages.router,
]


class _Request(Request[Any, Any, Any]):
    @property
    def base_url(self) -> URL:
        """What links start with: the public URL, or else the address that the caller used."""
        public = service_of(self).site.public_url
        return URL(f"{public}/") if public else super().base_url

    async def body(self) -> bytes:
        return await super().body() or b"{}"

    async def json(self) -> Any:
        """Strictly the route's type. Litestar alone would take "3" for 3, and "true" for true."""
        value = read_json(await self.body())
        data = self.route_handler.parsed_fn_signature.parameters.get("data")
        return value if data is None else shaped(value, data.annotation)


def _refuse_address(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """A person with a broken link gets a page, and a program gets a problem."""
    browsing = "text/html" in request.headers.get("Accept", "")
    if browsing and not request.scope["path"].startswith("/v1/"):
        return missing_page(request)
    return refuse(request, error)


def make_app() -> ASGIApp:
    app = Litestar(
        ROUTERS,
        request_class=_Request,
        request_max_body_size=limits.REQUEST_BYTES,
        exception_handlers={Exception: refuse, NotFoundException: _refuse_address},
        logging_config=None,
        openapi_config=document(),
        debug=False,
    )
    return DirectMoves(app)
