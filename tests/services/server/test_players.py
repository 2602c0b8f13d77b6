import msgspec
import pytest

from littletown.events.signatures import signed, vouched
from littletown.services.audit.keys import Key
from littletown.services.server.limits import Limits
from littletown.services.server.site import Site
from tests.services.server.fronts import OverHttp
from tests.serving import OPERATOR_TOKEN

RANDOM_KEY = "8c1f0e7a55d24b09"
OPEN = {"site": Site(open=True, public_url="http://localhost/town")}


def signature(key, act, view, text=""):
    made = signed(key, act, view["game"], view["viewer"], view["move"], view["head"], text)
    return msgspec.to_builtins(made)


async def test_a_player_is_made_renamed_and_given_a_new_token(front, server):
    ada = await front.operator("new_player", name="Ada", ref="u17", key="k")
    id, token = ada["player"], ada["token"]
    assert ada["link"] == f"{server.url}/me#token={token}"
    again = await front.operator("new_player", name="Ada", ref="u17", key="k")
    for each in (token, again["token"]):
        assert await front("me", each) == {
            "role": "player",
            "game": None,
            "name": "Ada",
            "player": id,
        }
    assert (await front("rename", token, player=id, name="Ada L"))["name"] == "Ada L"
    seen = [await front("player", who, player=id) for who in (None, token, OPERATOR_TOKEN)]
    assert [profile["ref"] for profile in seen] == [None, None, "u17"]
    assert [each["player"] for each in (await front.operator("players"))["players"]] == [id]
    new = await front("player_token", token, player=id)
    assert await front.refusal("me", token) == (401, "bad-token")
    assert (await front("me", new["token"]))["name"] == "Ada L"
    repeat = await front.refusal("new_player", OPERATOR_TOKEN, name="Ada", ref="u17", key="k")
    assert repeat == (409, "token-replaced")


async def test_a_players_token_works_as_their_seats(front):
    ada, other_ada, cy = await front.new_players("Ada", "Ada", "Cy")
    seated = await front.new_game(ada, other_ada, "Guest", metadata={"league": "x"}, wait=True)
    game, (first, second, guest) = seated["game"], seated["seats"]
    assert first == {"name": "Ada", "token": None, "bot": None, "player": ada["player"]}
    assert (second["name"], guest["player"]) == ("Ada 2", None)
    for each in (ada, other_ada, guest):
        await front("join", each["token"], game=game, nonce="n")
    played = await front("move", ada["token"], game=game, move="gather B2", at=0)
    assert played["move"] == 1
    views = [await front("view", each["token"], game=game) for each in (other_ada, cy)]
    assert [view["viewer"] for view in views] == ["Ada 2", None]
    assert views[0]["metadata"] == {"league": "x"}
    assert "receipt" in await front("resign", other_ada["token"], game=game)
    mine = [(await front("my_games", each["token"]))["games"] for each in (ada, cy)]
    assert [[row["game"] for row in rows] for rows in mine] == [[game], []]


async def test_refusals_write_nothing(front, journal):
    ada, bo, cy = await front.new_players("Ada", "Bo", "Cy")
    await front.operator("new_player", name="Di", ref="u1", key="used")
    game, other = [(await front.new_game(ada, bo))["game"] for _ in range(2)]
    key, stranger, token = Key(), Key(), ada["token"]
    view = await front("view", token, game=game)
    first = signature(key, "move", view, "gather B2")
    await front("move", token, game=game, move="gather B2", at=0, signature=first)
    view = await front("view", token, game=game)
    end, good = {"game": game, "move": "end", "at": 1}, signature(key, "move", view, "end")
    elsewhere = {"game": other, "move": "gather B2", "at": 0, "signature": first}
    voucher = msgspec.to_builtins(vouched(key, stranger.public))
    seats = [{"player": ada["player"]}, "B"]
    before = await journal.end()
    for operation, caller, fields, statuses in [
        ("move", token, end, (403, "signature-required")),
        ("resign", token, {"game": game}, (403, "signature-required")),
        ("resign", token, {"game": game, "signature": good}, (400, "bad-request")),
        ("resign", token, {"game": game, "at": 1, "signature": good}, (403, "bad-signature")),
        ("move", token, {**end, "signature": first}, (409, "stale")),
        (
            "move",
            token,
            {**end, "signature": first | {"seen": view["head"]}},
            (403, "bad-signature"),
        ),
        ("move", token, elsewhere, (409, "stale")),
        ("move", token, {**end, "signature": good | {"value": "0" * 128}}, (403, "bad-signature")),
        ("move", token, {**end, "signature": good | {"key": "no"}}, (400, "bad-request")),
        ("move", token, {**end, "signature": good | {"key": "0" * 64}}, (422, "bad-key")),
        (
            "move",
            token,
            {**end, "move": "END", "signature": signature(key, "move", view, "END")},
            (422, "not-canonical-move"),
        ),
        (
            "move",
            token,
            {**end, "signature": signature(stranger, "move", view, "end")},
            (403, "unknown-key"),
        ),
        ("move", bo["token"], {**end, "signature": good}, (403, "not-your-turn")),
        ("move", cy["token"], {**end, "signature": good}, (403, "seat-only")),
        ("move", token[:-1] + "x", end, (401, "bad-token")),
        ("vouch", token, voucher | {"signature": "0" * 128}, (403, "bad-signature")),
        ("vouch", None, voucher, (401, "player-only")),
        ("my_games", OPERATOR_TOKEN, {}, (403, "player-only")),
        ("players", token, {}, (403, "operator-only")),
        ("player", None, {"player": "0" * 12}, (404, "no-such-player")),
        ("rename", bo["token"], {"player": ada["player"], "name": "X"}, (403, "wrong-player")),
        ("player_token", None, {"player": ada["player"]}, (401, "wrong-player")),
        ("new_player", None, {"name": "X"}, (401, "operator-only")),
        ("new_player", OPERATOR_TOKEN, {"name": "X", "ref": "u1"}, (409, "ref-taken")),
        ("new_player", OPERATOR_TOKEN, {"name": "X", "key": "used"}, (409, "key-reused")),
        ("create", token, {"players": seats}, (403, "operator-only")),
        ("create", OPERATOR_TOKEN, {"players": [seats[0]] * 2}, (422, "bad-players")),
        ("create", OPERATOR_TOKEN, {"players": [{"player": ">"}, "B"]}, (422, "no-such-player")),
        ("create", OPERATOR_TOKEN, {"players": seats, "check_in": 0}, (422, "bad-check-in")),
        ("clock", token, {"game": game, "action": "pause"}, (403, "operator-only")),
        ("clock", OPERATOR_TOKEN, {"game": game, "action": "add"}, (400, "bad-request")),
    ]:
        assert await front.refusal(operation, caller, **fields) == statuses, (operation, fields)
    assert await journal.end() == before

    assert await front("vouch", token, **voucher) == {"key": stranger.public}
    await front("move", token, **end, signature=signature(stranger, "move", view, "end"))
    seat = (await front("view", game=game))["players"][0]
    assert (seat["keys"], seat["added_keys"]) == ([key.public, stranger.public], [])


async def test_a_repeated_game_or_fork_is_the_same_with_tokens_that_work(front):
    games = [await front.new_game("Red", "Blue", key="g") for _ in range(2)]
    forks = [await front.operator("fork", game=games[0]["game"], at=0, key="f") for _ in range(2)]
    for first, repeat in (games, forks):
        for seat in (*first["seats"], *repeat["seats"]):
            me = await front("me", seat["token"])
            assert (me["game"], me["name"]) == (repeat["game"], seat["name"])
    refusal = await front.refusal("create", OPERATOR_TOKEN, players=["A", "B"], key="g")
    assert refusal == (409, "key-reused")


@pytest.mark.parametrize("options", [OPEN])
async def test_what_a_visitor_may_start(front, journal):
    assert (await front("about"))["open"]
    ada, again = [await front("new_player", name="Ada", key=RANDOM_KEY) for _ in range(2)]
    bo = await front("new_player", name="Bo")
    assert again["player"] == ada["player"]
    assert ada["link"] == f"http://localhost/town/me#token={ada['token']}"
    token, me, rival = ada["token"], {"player": ada["player"]}, {"player": bo["player"]}
    alone = await front("create", token, players=[me, "Bot", "Pal"], bots={"Bot": "greedy"}, seed=1)
    assert [bool(seat["token"]) for seat in alone["seats"]] == [False, False, True]
    challenge = (await front("create", token, players=[me, rival]))["game"]
    await front("join", token, game=challenge)
    assert (await front("view", game=challenge))["status"] == "waiting"
    await front.operator("abort", game=alone["game"], reason="enough")
    fork = {"game": alone["game"], "at": 0}
    made = await front("fork", token, **fork, players={"Pal": ada["player"]})
    seen = await front("view", token, game=made["game"])
    assert (seen["viewer"], seen["forked"]["by"]) == ("Pal", ada["player"])

    before = await journal.end()
    assert await front.refusal("create", players=["A", "B"]) == (401, "player-only")
    assert await front.refusal("create", token, players=[rival, "B"]) == (403, "not-seated")
    for operation, fields in [
        ("create", {"players": [me, "B"], "bots": {"B": "search"}}),
        ("create", {"players": [me, rival], "seed": 1}),
        ("create", {"players": [me, rival], "check_in": 1000}),
        ("create", {"players": [me, rival | {"name": "Fool"}]}),
        ("fork", {**fork, "players": {"Pal": bo["player"]}}),
        ("new_player", {"name": "Cy", "ref": "u1"}),
        ("new_pack", {"toml": ""}),
    ]:
        assert await front.refusal(operation, token, **fields) == (403, "operator-only"), fields
    assert await journal.end() == before


@pytest.mark.parametrize("options", [OPEN | {"limits": Limits(forks=0, players=1, games=1)}])
async def test_visitors_have_limits_and_the_operator_has_none(front, ask):
    ada = await front("new_player", name="Ada")
    seats = [{"player": ada["player"]}, "B"]
    game = (await front("create", ada["token"], players=seats))["game"]
    await front.operator("abort", game=game, reason="enough")
    assert not (await front("about"))["forks"]
    for operation, fields, refusal in [
        ("new_player", {"name": "Bo"}, (429, "too-many-players")),
        ("create", {"players": seats}, (429, "too-many-games")),
        ("fork", {"game": game, "at": 0}, (403, "operator-only")),
    ]:
        assert await front.refusal(operation, ada["token"], **fields) == refusal
        await front.operator(operation, **fields)
    assert (await ask("new_player", name="Cy", key="1"))["code"] == "bad-key"


@pytest.mark.parametrize("options", [OPEN])
async def test_a_challenge_has_a_playable_clock_and_can_be_declined(front):
    ada, bo = await front.new_players("Ada", "Bo")
    seats = [{"player": each["player"]} for each in (ada, bo)]
    for clock in ({"bank": 1}, {"bank": 59_999, "increment": 9_999}):
        refusal = await front.refusal("create", ada["token"], players=seats, clock=clock)
        assert refusal == (403, "operator-only")
    for clock, who in (({"bank": 60_000}, bo), ({"bank": 0, "increment": 10_000}, ada)):
        game = (await front("create", ada["token"], players=seats, clock=clock))["game"]
        await front("join", ada["token"], game=game, nonce="n")
        signed = signature(Key(), "resign", await front("view", who["token"], game=game))
        asked = {"game": game, "at": 0, "signature": signed, "key": "k"}
        first, again = [await front("resign", who["token"], **asked) for _ in range(2)]
        assert "receipt" in first
        assert first == again
        view = await front("view", game=game)
        assert (view["status"], view["aborted"]) == ("finished", f"{who['name']} declined to play")


async def test_the_servers_feed_opens_with_the_place_where_it_starts(web):
    async def opening(count, **headers):
        async with web.stream("GET", "/v1/events", headers=headers) as feed:
            lines = feed.aiter_lines()
            ids = (line.removeprefix("id: ") async for line in lines if line.startswith("id: "))
            return [await anext(ids) for _ in range(count)]

    assert await opening(1) == ["0"]
    front = OverHttp(web)
    seen = (await front.new_game("A", "B"))["game"]
    await front.new_game("A", "B", private=True)
    [start] = await opening(1)
    assert start == f"game-{seen}-started"
    missed = (await front.new_game("A", "B"))["game"]
    assert await opening(2, **{"Last-Event-ID": start}) == [start, f"game-{missed}-started"]
