import asyncio

import pytest

from littletown.services.server import priority
from littletown.services.server.priority import NEVER_REFUSED, Priority, Queue
from tests.services.server.fronts import OverHttp


async def test_turns_come_in_order_and_other_work_runs_between_them():
    queue, done = Priority().present, []

    async def spectator(name):
        await queue.turn()
        done.append(name)
        asyncio.get_running_loop().call_soon(done.append, "other")

    tasks = [asyncio.create_task(spectator(name)) for name in "abcd"]
    await asyncio.sleep(0)
    tasks[1].cancel()
    await asyncio.wait(tasks)
    assert done == ["a", "other", "c", "other", "d", "other"]


async def test_a_queue_rests_only_while_a_move_is_in_hand(monkeypatch):
    rests, clock, loop = [], iter(range(100)), asyncio.get_running_loop()
    monkeypatch.setattr(priority.time, "thread_time", lambda: next(clock) / 1000)
    monkeypatch.setattr(loop, "call_later", lambda rest, go: (rests.append(rest), go()))
    ahead = Priority()
    await asyncio.gather(ahead.present.turn(), ahead.present.turn())
    assert rests == []
    with ahead:
        await asyncio.gather(ahead.present.turn(), ahead.present.turn())
    assert [round(rest, 6) for rest in rests] == [0.003, 0.003]


@pytest.mark.parametrize("path", ["/v1/games/{}/scene?at=0", "/v1/games"])
async def test_under_overload_spectators_are_refused_and_players_go_on(server, web, path):
    front = OverHttp(web)
    seated = await front.new_game("Red", "Blue")
    game, red = seated["game"], seated["seats"][0]["token"]
    ahead = server.service.priority
    ahead.requests = ahead.looking_back = queue = Queue(ahead, patience_seconds=-1)
    queue._idle = False  # As if a turn never ended.

    watching = asyncio.create_task(web.get(path.format(game)))
    async with asyncio.timeout(60):
        while not queue._waiting:
            await asyncio.sleep(0.001)
    assert "receipt" in await front("move", red, game=game, move="gather B2", at=0)
    own = await web.get(f"/v1/games/{game}/scene?at=0", headers={"Littletown-Token": red})
    assert own.json()["view"]["viewer"] == "Red"

    crowd = [asyncio.create_task(queue.turn()) for _ in range(NEVER_REFUSED)]
    await asyncio.sleep(0)
    queue._call_next()
    refused = await watching
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert (refused.json()["code"], refused.json()["detail"]) == ("busy", "the server is busy")
    await asyncio.gather(*crowd)
