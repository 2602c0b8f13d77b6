"""The pages and their files. They are the same for everyone, so they ask for no token."""

from litestar import Response, Router, route
from litestar.params import FromPath

from littletown.events.errors import NotFound, quoted
from littletown.services.pages import lobby_api, tournament_routes
from littletown.services.pages.documents import GAME_STYLES, static_files
from littletown.services.pages.replies import LIST_STYLES, READ, PageRequest, page, reply

_LOBBY_STYLES = (*LIST_STYLES, "lobby")
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@route("/", http_method=READ)
async def lobby_page(request: PageRequest) -> Response[bytes]:
    return page(request, "lobby", _LOBBY_STYLES)


@route("/me", http_method=READ)
async def own_page(request: PageRequest) -> Response[bytes]:
    return page(request, "me", _LOBBY_STYLES)


@route("/players/{player:str}", http_method=READ)
async def player_page(request: PageRequest) -> Response[bytes]:
    return page(request, "player", _LOBBY_STYLES)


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
    route_handlers=[
        lobby_page,
        own_page,
        player_page,
        game_page,
        static_file,
        lobby_api.router,
        tournament_routes.router,
    ],
    include_in_schema=False,
)
