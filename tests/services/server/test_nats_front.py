import asyncio
import json

import pytest

from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.server.jobs import running
from tests.services.tables import new_game, until
from tests.serving import OPERATOR_TOKEN


@pytest.fixture
async def referees(journal):
    async with (
        running(Referee(journal, Key()), None, OPERATOR_TOKEN) as one,
        running(Referee(journal, Key()), None, OPERATOR_TOKEN) as two,
    ):
        yield one, two


async def create(ask, **options):
    seated = await ask(
        "create", token=OPERATOR_TOKEN, players=["Red", "Blue"], fixed_order=True, **options
    )
    return seated["game"], {seat["name"]: seat["token"] for seat in seated["seats"]}


async def test_a_game_through_two_referees_is_told_once_in_public(referees, ask, journal):
    public = await journal.connection.subscribe("littletown.public.*")
    game, tokens = await create(ask, wait=True)
    for name, token in tokens.items():
        assert await ask("me", token=token) == {"role": "seat", "game": game, "name": name}
        await ask("join", token=token, nonce=name)
    while (seen := await ask("view", game=game))["status"] == "playing":
        move = (await ask("moves", game=game))[-1]
        asked = {"token": tokens[seen["to_move"]], "move": move, "at": seen["move"]}
        played = await ask("move", **asked, key=str(seen["move"]))
        assert (played["move"], played["played"]) == (seen["move"] + 1, move)
        assert await ask("move", **asked, key=str(seen["move"])) == played
    history = await ask("history", game=game)
    told = [json.loads((await public.next_msg(30)).data) for _ in history]
    assert sorted(told, key=lambda event: event["seq"]) == history
    await journal.connection.flush()
    assert (history[-1]["kind"], public.pending_msgs) == ("sealed", 0)
    assert all(each.metrics.moves for each in referees)
    assert [row["game"] for row in (await ask("list", status="finished"))["games"]] == [game]


async def test_refusals_are_problems_and_write_nothing(referees, ask, journal):
    game, tokens = await create(ask)
    end, move = await journal.end(), {"game": game, "move": "gather B2", "at": 0}
    for operation, fields, status, code in [
        ("move", move, 401, "seat-only"),
        ("move", {**move, "token": OPERATOR_TOKEN}, 403, "seat-only"),
        ("move", {**move, "token": tokens["Blue"]}, 403, "not-your-turn"),
        ("move", {**move, "token": tokens["Red"], "at": 1}, 409, "stale"),
        ("move", {**move, "token": tokens["Red"], "at": "0"}, 400, "bad-request"),
        ("move", {**move, "token": 7}, 400, "bad-request"),
        ("move", {**move, "pad": "x" * 70_000}, 413, "too-large"),
        ("view", {"game": game, "token": "wrong"}, 401, "bad-token"),
        ("view", {"game": ">"}, 404, "no-such-game"),
        ("log", {"game": game, "token": tokens["Red"]}, 403, "still-secret"),
        ("fork", {"game": game, "at": 0}, 403, "still-secret"),
        ("create", {"players": ["A", "B"], "seed": 1}, 401, "operator-only"),
        ("abort", {"token": tokens["Red"], "reason": "losing"}, 403, "operator-only"),
        ("token", {"token": tokens["Red"], "name": "Blue"}, 403, "operator-only"),
        ("dance", {}, 404, "no-such-route"),
    ]:
        problem = await ask(operation, **fields)
        assert (problem["status"], problem["code"]) == (status, code)
    for body in (b"[]", b"{", b"\xff", b"[" * 50_000):
        reply = await journal.connection.request("littletown.ask.view", body, timeout=30)
        assert reply.headers["Nats-Service-Error-Code"] == "400"
    assert await journal.end() == end


async def test_answers_go_only_to_inboxes(journal, ask):
    async with running(Referee(journal, Key())) as service:
        game = await new_game(service.referee)
        end, client = await journal.end(), journal.connection
        heard = await client.subscribe("littletown.public.*")
        subjects = [f"littletown.log.game.{game}", f"littletown.public.{game}", "_INBOXES", ""]
        for subject in [*subjects, "$JS.API.STREAM.INFO.LITTLETOWN", "littletown.ask.view"]:
            await client.publish(
                "littletown.ask.view", json.dumps({"game": game}).encode(), subject
            )
        assert (await ask("view", game=game))["game"] == game
        assert b'route="unanswerable",status="400"} 6.0' in service.metrics.text()
        assert (await journal.end(), heard.pending_msgs) == (end, 0)


async def test_a_replaced_token_ends_at_every_referee(referees, ask):
    game, tokens = await create(ask)
    for each in referees:
        assert (await each.access.admit(tokens["Red"], "here")).name == "Red"
    new = (await ask("token", token=OPERATOR_TOKEN, game=game, name="red"))["token"]

    async def forgotten():
        return not any(each.seats.recent_holder(game, tokens["Red"]) for each in referees)

    await until(forgotten)
    answers = await asyncio.gather(*(ask("me", token=tokens["Red"]) for _ in range(8)))
    assert {answer["code"] for answer in answers} == {"bad-token"}
    assert [(await ask("me", token=t))["name"] for t in (new, tokens["Blue"])] == ["Red", "Blue"]


@pytest.mark.parametrize(
    ("asked", "choices"),
    [
        ({"variant": "x"}, "base, standard and advanced"),
        ({"bots": {"Red": "x"}}, "random, greedy, search and expert"),
    ],
)
async def test_a_wrong_choice_is_told_the_right_ones(server, ask, asked, choices):
    problem = await ask("create", token=OPERATOR_TOKEN, players=["Red", "Blue"], **asked)
    assert problem["detail"].endswith(f"; the choices are {choices}")
