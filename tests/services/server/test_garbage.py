"""A request is freed when it is answered. One in a cycle would wait for the garbage collector."""

import gc
from contextlib import contextmanager

from uvicorn.protocols.http.httptools_impl import RequestResponseCycle

from littletown.services.server import priority
from tests.services.server.fronts import OverHttp
from tests.serving import OPERATOR_TOKEN


@contextmanager
def requests_in_cycles():
    """Afterwards it has the path of each request that only the collector could free."""
    paths = []
    gc.disable()
    try:
        gc.collect(0)
        yield paths
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect(0)
        paths += [each.scope["path"] for each in gc.garbage if type(each) is RequestResponseCycle]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


async def test_answered_and_refused_requests_leave_no_cycles(server, web, monkeypatch):
    front, operator = OverHttp(web), {"Littletown-Token": OPERATOR_TOKEN}
    seated = await front.new_game("Red", "Blue")
    game, red = seated["game"], seated["seats"][0]["token"]
    path, seat = f"/v1/games/{game}", {"Littletown-Token": red}
    with requests_in_cycles() as paths:
        replies = [
            await web.post(f"{path}/moves", json={"move": "gather B2", "at": 0}, headers=seat),
            await web.post(f"{path}/moves", json={"move": "gather B2", "at": 0}, headers=seat),
            await web.post(f"{path}/abort", json={"why": "no such field"}, headers=operator),
            *[await web.get(f"{path}/{route}") for route in ("scene", "timeline", "guide", "log")],
        ]
        monkeypatch.setattr(priority, "NEVER_REFUSED", 0)
        ahead = server.service.priority
        ahead.looking_back = priority.Queue(ahead, patience_seconds=-1)
        replies.append(await web.get(f"{path}/scene?at=0"))
        # A connection holds on to its latest request.
        await web.get("/v1/about")
    assert [each.status_code for each in replies] == [200, 409, 400, 200, 200, 200, 403, 503]
    assert paths == []
