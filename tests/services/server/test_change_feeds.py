"""The feeds that say when a tournament or the lobby has changed, and the answers that follow."""

import asyncio
import json
from contextlib import aclosing, asynccontextmanager, suppress

import pytest

from littletown.services.client.asynchronous import AsyncClient
from littletown.services.server import change_feeds, table_checks, tournaments
from littletown.services.server.table_checks import TableChecks
from littletown.services.tournaments.director import Director
from tests.serving import OPERATOR_TOKEN

OPERATOR = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
GATHER_SECONDS = 0.01


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(change_feeds, "_GATHER_SECONDS", GATHER_SECONDS)
    monkeypatch.setattr(change_feeds, "_GATHER_SECONDS_PER_ENTRANT", 0)
    monkeypatch.setattr(change_feeds, "_GATHER_SECONDS_PER_LOBBY", 0)
    monkeypatch.setattr(change_feeds, "_LOBBY_LOOK_SECONDS", GATHER_SECONDS)
    monkeypatch.setattr(table_checks, "_REST", 0)


@asynccontextmanager
async def following(web, path):
    """Gives a function that waits for the next event's id."""
    async with web.stream("GET", path) as feed:
        lines = feed.aiter_lines()

        async def hear():
            async with asyncio.timeout(30):
                while not (line := await anext(lines)).startswith("data:"):
                    pass
            [id] = json.loads(line.removeprefix("data:")).values()
            return id

        yield hear


async def latest(web, path):
    """A feed begins with its latest event, for as long as anyone follows it."""
    async with following(web, path) as hear:
        return await hear()


async def paired(web):
    asked = {"name": "Cup", "entrants": ["Ann", "Bob"], "format": "swiss", "check_in": 600_000}
    opened = await web.post("/v1/tournaments", json=asked, headers=OPERATOR)
    cup = f"/v1/tournaments/{opened.json()['tournament']}"
    return cup, (await web.post(f"{cup}/rounds", headers=OPERATOR)).json()["links"]


async def move(server, game, tokens):
    async with AsyncClient(server.url, OPERATOR_TOKEN) as operator:
        view, moves = await operator.view(game), await operator.moves(game)
    async with AsyncClient(server.url, tokens[view.to_move]) as mover:
        await mover.move(game, moves[0], view.move)


async def test_a_check_in_is_news_for_all_and_a_move_only_for_those_who_ask(server, web):
    cup, links = await paired(web)
    game, tokens = links[0]["game"], {link["name"]: link["token"] for link in links}

    async def shown(hear, wanted):
        while not wanted((await web.get(cup, params={"event": await hear()})).json()["tables"][0]):
            pass

    async with following(web, f"{cup}/events") as hear:
        await shown(hear, lambda table: table["live"]["status"] == "waiting")
        for token in tokens.values():
            async with AsyncClient(server.url, token) as client:
                await client.join(game)
        await shown(hear, lambda table: table["live"]["status"] == "playing")

    async with following(web, f"{cup}/events?moves=true") as desk_hears:
        await desk_hears()
        await move(server, game, tokens)
        await shown(desk_hears, lambda table: any(s["moves"] for s in table["live"]["players"]))
        # The referee has heard that move, and so all before it.
        async with following(web, f"{cup}/events") as hear:
            before = await hear()
            await move(server, game, tokens)
            await shown(desk_hears, lambda t: sum(s["moves"] for s in t["live"]["players"]) == 2)
            assert await latest(web, f"{cup}/events") == before
            await web.post(f"{cup}/no-shows", json={"name": "Bob"}, headers=OPERATOR)
            await shown(hear, lambda table: table["result"] == "forfeit")


async def test_all_who_name_an_event_share_one_check_and_one_encoding(web, monkeypatch):
    cup, _ = await paired(web)
    work, live, compressed = [], Director.live, tournaments.Compressed
    monkeypatch.setattr(Director, "live", lambda *given: work.append("check") or live(*given))
    monkeypatch.setattr(tournaments, "Compressed", lambda b: work.append("encode") or compressed(b))
    asked = {"event": await latest(web, f"{cup}/events")}
    first, *others = await asyncio.gather(*(web.get(cup, params=asked) for _ in range(5)))
    others.append(await web.get(cup, params=asked, headers=OPERATOR))
    assert work == ["check", "encode"]
    assert {each.content for each in others} == {first.content}

    has = {"If-None-Match": first.headers["ETag"]}
    assert (await web.get(cup, headers=has)).status_code == 304
    await web.post(
        f"{cup}/penalties", json={"name": "Ann", "points": 1, "reason": "x"}, headers=OPERATOR
    )
    assert (await web.get(cup, headers=has)).json()["rulings"]


async def test_an_entrants_own_answer_is_kept_by_no_cache(web):
    cup, _ = await paired(web)
    sheet = (await web.post(f"{cup}/sheet", headers=OPERATOR)).json()
    for link in sheet["links"]:
        own = await web.get(f"{cup}/me?event=same", headers={"Littletown-Token": link["token"]})
        assert (own.json()["name"], own.headers["Cache-Control"]) == (link["name"], "no-store")
    assert (await web.get("/v1/tournaments/000000000000/events")).status_code == 404


async def test_a_reader_who_names_an_event_waits_out_a_rest_and_others_dont(monkeypatch):
    monkeypatch.setattr(table_checks, "_SLOW_SECONDS", -1)
    made = iter(range(9))

    async def check():
        await asyncio.sleep(0.01)
        return next(made)

    monkeypatch.setattr(table_checks, "_REST", 4)
    checks = TableChecks(check)
    assert await asyncio.gather(*map(checks.live, [None, None, "a", "a"])) == [0, 0, 1, 1]
    assert await checks.live("a") == 1


async def test_changes_wait_while_a_burst_is_gathered(web, monkeypatch):
    cup, _ = await paired(web)
    monkeypatch.setattr(change_feeds, "_GATHER_SECONDS", 3600)
    async with following(web, f"{cup}/events") as hear:
        first = await hear()
        for _ in range(3):
            penalty = {"name": "Ann", "points": 1, "reason": "phone"}
            await web.post(f"{cup}/penalties", json=penalty, headers=OPERATOR)
        assert await latest(web, f"{cup}/events") == first


async def test_a_feeds_work_ends_with_its_last_reader_though_nats_swallows_that(server):
    ended = asyncio.Event()

    async def changes():
        try:
            yield
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
            await asyncio.Future()
        finally:
            ended.set()

    async with aclosing(server.service.change_feeds._frames("stubborn", changes)) as frames:
        while b"data:" not in await anext(frames):
            pass
    await asyncio.wait_for(ended.wait(), 30)


async def test_the_lobby_hears_of_moves_but_not_of_a_private_game(server, web):
    async def created(**options):
        async with AsyncClient(server.url, OPERATOR_TOKEN) as operator:
            seated = await operator.create(["Red", "Blue"], **options)
        return seated.game, {seat.name: seat.token for seat in seated.seats}

    public = await created()
    async with following(web, "/v1/lobby/events") as hear:
        before = await hear()
        await move(server, *await created(private=True))
        await asyncio.sleep(20 * GATHER_SECONDS)
        assert await latest(web, "/v1/lobby/events") == before
        await move(server, *public)
        assert await hear() != before
