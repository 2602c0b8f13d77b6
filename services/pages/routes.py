"""The pages and their files. They are the same for everyone, so they ask for no token."""

from hashlib import sha256
from typing import Any

from litestar import HttpMethod, Request, Response, Router, route
from litestar.params import FromPath

from littletown.events.errors import NotFound, quoted
from littletown.services.pages.documents import GAME_STYLES, served_page, static_files

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    # A browser asks each time, so that it never runs last release's script against this server.
    "Cache-Control": "no-cache",
}
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_READ = (HttpMethod.GET, HttpMethod.HEAD)
_LIST_STYLES = ("base", "mats", "lists")

_Request = Request[Any, Any, Any]


def _reply(request: _Request, text: str, media_type: str = "text/html") -> Response[bytes]:
    body = text.encode()
    headers = _HEADERS | {"ETag": f'"{sha256(body).hexdigest()[:32]}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return Response(b"", status_code=304, headers=headers, media_type=media_type)
    return Response(body, headers=headers, media_type=media_type)


def missing_page() -> Response[bytes]:
    body = served_page("missing", ("base",)).encode()
    return Response(body, status_code=404, headers=_HEADERS, media_type="text/html")


@route("/", http_method=_READ)
async def lobby_page(request: _Request) -> Response[bytes]:
    return _reply(request, served_page("lobby", _LIST_STYLES))


@route("/games/{game:str}", http_method=_READ)
async def game_page(request: _Request) -> Response[bytes]:
    return _reply(request, served_page("game", GAME_STYLES))


@route("/tournaments/{tournament:str}", http_method=_READ)
async def tournament_page(request: _Request) -> Response[bytes]:
    return _reply(request, served_page("tournament", _LIST_STYLES))


@route("/static/{name:str}", http_method=_READ)
async def static_file(request: _Request, name: FromPath[str]) -> Response[bytes]:
    if name not in static_files():
        raise NotFound("no-such-file", f"the pages have no file {quoted(name)}")
    return _reply(request, static_files()[name], _TYPES[name.rpartition(".")[2]])


router = Router(
    "/",
    route_handlers=[lobby_page, game_page, tournament_page, static_file],
    include_in_schema=False,
)
