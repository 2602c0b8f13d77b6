"""The pages of tournaments."""

from litestar import Response, Router, route

from littletown.services.pages.replies import LIST_STYLES, READ, PageRequest, page


@route("/tournaments/{tournament:str}", http_method=READ)
async def tournament_page(request: PageRequest) -> Response[bytes]:
    return page(request, "tournament", LIST_STYLES)


router = Router("/", route_handlers=[tournament_page], include_in_schema=False)
