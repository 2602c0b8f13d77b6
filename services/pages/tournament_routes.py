"""The pages of tournaments: for the public and entrants, for a projector, and the desk."""

from litestar import Response, Router, route

from littletown.services.pages.replies import READ, PageRequest, page

_STYLES = ("base", "tournament")
_DESK_STYLES = (*_STYLES, "desk", "print")


@route("/tournaments/{tournament:str}", http_method=READ)
async def tournament_page(request: PageRequest) -> Response[bytes]:
    return page(request, "tournament", (*_STYLES, "print"))


@route("/tournaments/{tournament:str}/hall", http_method=READ)
async def hall_page(request: PageRequest) -> Response[bytes]:
    return page(request, "hall", (*_STYLES, "hall"))


@route("/desk", http_method=READ)
async def desk_page(request: PageRequest) -> Response[bytes]:
    return page(request, "desk", _DESK_STYLES)


@route("/desk/{tournament:str}", http_method=READ)
async def director_page(request: PageRequest) -> Response[bytes]:
    return page(request, "director", _DESK_STYLES)


router = Router(
    "/",
    route_handlers=[tournament_page, hall_page, desk_page, director_page],
    include_in_schema=False,
)
