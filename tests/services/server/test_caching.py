"""What is drawn once, and what our cache, a browser's or a proxy's may keep."""

import gzip
import json
from base64 import b64decode
from contextlib import AsyncExitStack, aclosing

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.services.pages import scene
from littletown.services.pages.scene_feed import scene_events
from tests.services.server.fronts import OverHttp
from tests.serving import OPERATOR_TOKEN

ROUTES = ("scene", "scene?at=0", "timeline", "guide")


@pytest.fixture
def drawings(monkeypatch):
    """The `move` of each view that was drawn."""
    drawn, parts = [], scene.parts
    monkeypatch.setattr(scene, "parts", lambda *a: (drawn.append(a[0].move), parts(*a))[1])
    return drawn


async def new_game(web, **options):
    seated = await OverHttp(web).new_game("Red", "Blue", **options)
    return seated["game"], seated["seats"][0]["token"]


def hands(reply):
    return [bool(player["objectives"]) for player in reply.json()["view"]["players"]]


async def test_a_scene_is_drawn_once_and_each_reader_gets_the_time(server, web, drawings):
    game, _ = await new_game(web)
    path, replies = f"/v1/games/{game}/scene", []
    for now, encoding in enumerate(["gzip, br", "identity", "gzip;q=0, br", "GZIP;q=0.5"]):
        server.service.referee.now = lambda now=now: now
        replies.append(await web.get(path, headers={"Accept-Encoding": encoding}))
    assert [each.headers.get("Content-Encoding") for each in replies] == [
        "gzip",
        None,
        None,
        "gzip",
    ]
    first = replies[0].json()
    assert [each.json() for each in replies] == [first | {"now": now} for now in range(4)]
    assert set(first) == {
        "view",
        "choices",
        "parts",
        "owners",
        "released",
        "now",
        "latest",
        "recap",
    }
    assert drawings == [0]


async def test_an_etag_holds_until_the_game_goes_on(server, web):
    game, _ = await new_game(web)
    await server.service.referee.move(game, "gather B2")
    path = f"/v1/games/{game}/scene?at=0"
    first = await web.get(path)
    assert first.headers["Cache-Control"] == "no-cache"
    assert first.headers["Vary"] == "Accept-Encoding, Authorization, Littletown-Token"
    known = {"If-None-Match": f'"another", {first.headers["ETag"]}'}
    assert (await web.get(path, headers=known)).status_code == 304
    await server.service.referee.move(game, "end")
    assert (await web.get(path, headers=known)).json()["latest"]["move"] == 2


async def test_no_proxy_keeps_the_time_of_a_running_clock(web):
    game, _ = await new_game(web, clock={"bank": 10**7})
    reply = await web.get(f"/v1/games/{game}/scene")
    assert (reply.headers["Cache-Control"], reply.headers.get("ETag")) == ("no-store", None)


async def test_a_seats_view_and_hidden_games_are_kept_nowhere(server, web):
    game, red = await new_game(web)
    private, _ = await new_game(web, private=True)
    fork = (await OverHttp(web).operator("fork", game=game, at=0))["game"]
    await server.service.referee.abort(private, "enough")
    for id, token in [(game, red), (private, OPERATOR_TOKEN), (fork, OPERATOR_TOKEN)]:
        for header in ({"Authorization": f"Bearer {token}"}, {"Littletown-Token": token}):
            for route in ROUTES:
                reply = await web.get(f"/v1/games/{id}/{route}", headers=header)
                kept = reply.headers["Cache-Control"], reply.headers.get("ETag")
                assert (reply.status_code, *kept) == (200, "no-store", None)
    assert not server.service.answers
    for id in (private, fork):
        for route in (*ROUTES, "scene/events"):
            assert (await web.get(f"/v1/games/{id}/{route}")).status_code == 404
    path = f"/v1/games/{game}/scene"
    assert hands(await web.get(path)) == [False, False]
    assert hands(await web.get(path, headers={"Littletown-Token": red})) == [True, False]


async def test_a_finished_game_is_drawn_anew_when_its_mirror_ends(server, web):
    referee, pack, ids = server.service.referee, default_pack("base"), ("a" * 12, "b" * 12)
    for id, other in (ids, ids[::-1]):
        await referee.create(set_up(pack, ["Red", "Blue"], "base"), pack, id=id, mirrors=(other,))
    seen = []
    for id in ids:
        await referee.abort(id, "enough")
        reply = await web.get(f"/v1/games/{ids[0]}/scene?at=0")
        seen.append((hands(reply), reply.headers["Cache-Control"]))
    assert seen == [([False, False], "no-cache"), ([True, True], "max-age=60")]


async def test_pushed_scenes_add_up_to_the_fetched_ones_at_any_pace(server, web, drawings):
    service, (game, _) = server.service, await new_game(web)
    log = await service.referee.load(game)
    pages = [{"parts": {}, "moments": []} for _ in range(3)]

    async def hear(feed, page):
        while page.get("seq") != log.table.seq:
            event = json.loads((await anext(feed)).partition(b"data: ")[2])
            update = json.loads(gzip.decompress(b64decode(event["drawn"])))
            page["moments"] += update["moments"]
            page["parts"] |= update["scene"]["parts"]
            page |= {"seq": event["seq"], "kind": event["kind"], "last": update["scene"]}

    async with AsyncExitStack() as stack:
        feeds = [
            await stack.enter_async_context(aclosing(scene_events(service, log, -1))) for _ in pages
        ]
        for feed, page in zip(feeds, pages, strict=True):
            await anext(feed)
            await hear(feed, page)
        # The last page is slow, and misses the scene in which a worker is placed.
        for move, hearing in (("gather B2", 2), ("end", 3)):
            await service.referee.move(game, move)
            for feed, page in zip(feeds[:hearing], pages, strict=False):
                await hear(feed, page)
        assert drawings == [0, 1, 2]
        assert ["land" in page["last"]["parts"] for page in pages] == [False, False, True]
        fetched = (await web.get(f"/v1/games/{game}/scene")).json()
        moments = (await web.get(f"/v1/games/{game}/timeline")).json()
        for page in pages:
            assert page["last"] | {"parts": page["parts"], "now": fetched["now"]} == fetched
            assert page["moments"] == moments

        await service.referee.abort(game, "enough")
        await hear(feeds[0], pages[0])
        assert (pages[0]["kind"], pages[0]["last"]["released"]) == ("sealed", True)
        assert await anext(feeds[0], None) is None
