"""The pages and their files. They are the same for everyone, so they ask for no token."""

from litestar import Response, Router, route
from litestar.params import FromPath

from littletown.events.errors import NotFound, quoted
from littletown.services.pages import tournament_routes
from littletown.services.pages.documents import GAME_STYLES, served_page, static_files
from littletown.services.pages.replies import HEADERS, LIST_STYLES, READ, PageRequest, page, reply

_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@route("/", http_method=READ)
async def lobby_page(request: PageRequest) -> Response[bytes]:
    return page(request, "lobby", LIST_STYLES)


@route("/games/{game:str}", http_method=READ)
async def game_page(request: PageRequest) -> Response[bytes]:
    return page(request, "game", GAME_STYLES)


@route("/static/{name:str}", http_method=READ)
async def static_file(request: PageRequest, name: FromPath[str]) -> Response[bytes]:
    if name not in static_files():
        raise NotFound("no-such-file", f"the pages have no file {quoted(name)}")
    return reply(request, static_files()[name], _TYPES[name.rpartition(".")[2]])


router = Router(
    "/",
    route_handlers=[lobby_page, game_page, static_file, tournament_routes.router],
    include_in_schema=False,
)


def missing_page() -> Response[bytes]:
    return Response(
        served_page("missing", ("base",), 8).encode(),
        status_code=404,
        headers=HEADERS,
        media_type="text/html",
    )
