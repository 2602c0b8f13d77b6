import asyncio

from littletown.services.client.wire import PlayerEvent
from tests.services.server.fronts import OverHttp


def gist(event):
    return event["kind"], event["game"]


async def test_a_players_feed_is_all_that_a_bot_needs(front):
    [ada] = await front.new_players("Ada")
    async with front.feed("my_events", ada["token"]) as hear:
        game = (await front.new_game(ada, "Bot", bots={"Bot": "random"}, wait=True))["game"]
        seated = await hear()
        assert (*gist(seated), seated["view"]["status"]) == ("seated", game, "waiting")
        await front("join", ada["token"], game=game)
        while (event := await hear())["kind"] == "your_turn":
            view = event["view"]
            assert view == await front("view", ada["token"], game=game)
            move = {"move": event["moves"][-1], "at": view["move"]}
            assert "receipt" in await front("move", ada["token"], game=game, **move)
        assert (*gist(event), event["view"]["status"]) == ("ended", game, "finished")


async def test_it_starts_with_what_stands_and_follows_pauses_and_forks(front):
    ada, bo = await front.new_players("Ada", "Bo")
    over, game = [(await front.new_game(ada, bo, private=True))["game"] for _ in range(2)]
    await front.operator("abort", game=over, reason="enough")
    async with front.feed("my_events", ada["token"]) as hear:
        assert [gist(await hear()) for _ in range(2)] == [("seated", game), ("your_turn", game)]
        for action in ("pause", "resume"):
            await front.operator("clock", game=game, action=action)
        assert gist(await hear()) == ("your_turn", game)
        await front.operator("fork", game=game, at=0)
        fork = await front.operator("fork", game=game, at=0, players={"Bo": ada["player"]})
        seated = await hear()
        assert (*gist(seated), seated["name"]) == ("seated", fork["game"], "Bo")


async def test_a_replaced_token_ends_its_feed(front):
    [ada] = await front.new_players("Ada")
    async with front.feed("my_events", ada["token"]) as hear:
        hearing = asyncio.create_task(hear())
        await front.operator("player_token", player=ada["player"])
        assert await asyncio.wait_for(hearing, 10) is None


async def test_a_replaced_token_hears_no_more_of_a_private_game(web):
    front = OverHttp(web)
    [ada] = await front.new_players("Ada")
    seated = await front.new_game(ada, "Pal", private=True)
    game, path = seated["game"], f"/v1/games/{seated['game']}/events?after=1"
    async with (
        front.feed(path, ada["token"]) as player,
        front.feed(path, seated["seats"][1]["token"]) as seat,
    ):
        await front.operator("player_token", player=ada["player"])
        await front.operator("token", game=game, name="Pal")
        await front.operator("abort", game=game, reason="enough")
        assert [await player(), await seat()] == [None, None]


async def test_a_pairing_reaches_only_its_player(web, server):
    front = OverHttp(web)
    ada, bo = await front.new_players("Ada", "Bo")
    async with front.feed("my_events", ada["token"]) as hear:
        await front.new_game("Pal", ada)
        assert (await hear())["kind"] == "seated"
        for player in (bo, ada):
            event = PlayerEvent("paired", None, player["name"], tournament="0" * 12)
            server.service.player_feeds.tell(player["player"], event)
        assert (await hear())["name"] == "Ada"


async def test_the_servers_feed_starts_now(web):
    front = OverHttp(web)
    await front.new_game("Old", "Timer")
    async with front.feed("events") as hear:
        game = (await front.new_game("Red", "Blue"))["game"]
        assert (await hear())["game"]["game"] == game
    assert (await web.get("/v1/events?after=never")).json()["code"] == "bad-cursor"


async def test_the_servers_feed_resumes_without_a_gap(front):
    async with front.feed("events", after="0") as hear:
        game = (await front.new_game("Red", "Blue"))["game"]
        started = await hear()
    assert (started["kind"], started["game"]["game"]) == ("game_started", game)
    await front.operator("abort", game=game, reason="enough")
    await front.operator("abort", game=(await front.new_game("A", "B"))["game"], reason="enough")
    async with front.feed("events", after=started["id"]) as hear:
        heard = [await hear() for _ in range(3)]
    assert [(each["kind"], each["game"]["game"] == game) for each in heard] == [
        ("game_ended", True),
        ("game_started", False),
        ("game_ended", False),
    ]
