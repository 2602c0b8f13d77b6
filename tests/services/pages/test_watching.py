"""A spectator's page in a crowd."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from benchmarks import crowd_load
from tests.services.pages.visitors import link


def play(site, game, tokens, after_each=lambda move: None):
    with site.client(tokens["Red"]) as red:
        for number, move in enumerate(["gather B2", "end"], 1):
            red.move(game, move)
            after_each(number)
        red.resign(game)


def test_a_page_asks_nothing_for_a_move_and_the_benchmarks_page_asks_the_same(
    site, visit, monkeypatch
):
    real, simulated, ask = [], [], crowd_load.Visitor._ask
    game, tokens = site.create()
    fan = visit("about:blank")
    fan.page.on("request", lambda sent: "/v1/" in sent.url and real.append(sent.url))
    with fan.page.expect_response("**/scene/events?*"):
        fan.page.goto(link(site, game))
    play(site, game, tokens, fan.is_at)
    fan.sees("#story", "Red gathers at B2")
    fan.sees("#headline", "Blue wins")
    fan.sees("#audit", "The audit passed")
    fan.press("One move back")
    fan.is_at(1, of=2)

    async def simulate(game, tokens):
        page = crowd_load.Page(site.port, game, Counter())
        watching = asyncio.create_task(page.watch())
        await page.following.wait()
        await asyncio.to_thread(play, site, game, tokens)
        await watching
        await page.scrub_to(1)
        page.visitor.close()

    def noting(visitor, line):
        simulated.append(line)
        return ask(visitor, line)

    monkeypatch.setattr(crowd_load.Visitor, "_ask", noting)
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, simulate(*site.create())).result(60)
    # A review is asked for when its panel comes into sight, which is up to the reader.
    real[:] = [url for url in real if not url.endswith("/review")]
    routes = [sorted(each.partition("/games/")[2][13:] for each in by) for by in (real, simulated)]
    opening = ["timeline?after=-1", "scene", "guide", "scene/events?after=1"]
    assert routes == [sorted([*opening, "guide", "audit", "scene?at=1"])] * 2


def test_a_page_waits_for_a_busy_server_and_follows_the_game_while_it_looks_back(site, visit):
    def refuse(route):
        problem = {"code": "busy", "detail": "the server is busy"}
        route.fulfill(status=503, headers={"Retry-After": "1"}, json=problem)

    game, tokens = site.create()
    fan = visit(link(site, game), refusals=True)
    with site.client(tokens["Red"]) as red:
        red.move(game, "gather B2")
        fan.is_at(1)
        fan.page.route("**/scene?at=*", refuse, times=1)
        fan.press("One move back")
        fan.was_told("The server is busy. Trying again")
        fan.is_at(0, of=1)
        expect(fan.page.locator("#notice")).to_be_empty()
        red.move(game, "end")
    fan.is_at(0, of=2)
    fan.sees("#headline", "Looking back at move 0. Blue is to place a worker")
