"""Pages and their files as HTTP answers, under one content security policy."""

from functools import lru_cache
from typing import Any

from litestar import HttpMethod, Request, Response

from littletown.services.pages.documents import served_page
from littletown.services.server.compressed import Compressed
from littletown.services.server.http.caching import encoded_answer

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
READ = (HttpMethod.GET, HttpMethod.HEAD)
LIST_STYLES = ("base", "mats", "lists")

PageRequest = Request[Any, Any, Any]


def reply(request: PageRequest, text: str, media_type: str = "text/html") -> Response[bytes]:
    return encoded_answer(request, _compressed(text), media_type, _HEADERS)


@lru_cache(maxsize=256)
def _compressed(text: str) -> Compressed:
    return Compressed(text.encode())


def page(request: PageRequest, name: str, styles: tuple[str, ...]) -> Response[bytes]:
    """The template `name`, with these style sheets, and the script of that name if there is one."""
    return reply(request, served_page(name, styles, _depth(request)))


def missing_page(request: PageRequest) -> Response[bytes]:
    body = served_page("missing", ("base",), _depth(request)).encode()
    return Response(body, status_code=404, headers=_HEADERS, media_type="text/html")


def _depth(request: PageRequest) -> int:
    return request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1
