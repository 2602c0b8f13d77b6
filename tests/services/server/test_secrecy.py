"""Two games that differ only in what a viewer may not know look the same to that viewer.

And a server with a hidden game looks the same to strangers as one without it.
"""

import gzip
import json
import random
import re
import sys
from base64 import b64decode
from contextlib import AsyncExitStack

import httpx
import pytest
from litestar import Litestar
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import box_for, set_up
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.rules.v1.deal import deal
from littletown.events.facts import TurnedUp
from littletown.events.records import REFEREE, Dealt, Moved
from littletown.services.client import wire
from littletown.services.operations.app import ROUTERS
from littletown.services.server.access import OPERATOR
from littletown.services.server.compressed import Compressed
from littletown.services.server.nats_operations import OPERATIONS
from tests.games import NAMES
from tests.services.server.fronts import OverHttp, OverNats, bearer
from tests.services.tables import play
from tests.serving import OPERATOR_TOKEN, Served

ROUTES = Litestar(ROUTERS, openapi_config=None, logging_config=None).routes
LIVE_MOVES = 3
# The seed, variant, players, viewer, and the moves to play. None plays a mirrored game to its end.
CASES = [
    (1, "base", 2, None, 3),
    (2, "standard", 2, "Red", 3),
    (3, "advanced", 3, "Blue", 40),
    (4, "standard", 4, None, 70),
    (5, "base", 4, "Gold", 25),
    (6, "advanced", 2, "Blue", None),
    (7, "base", 2, None, None),
]


def dealt(chance, setup, pack, laid_out, mirrored, owners):
    id, secret = chance.randbytes(6).hex(), chance.randbytes(32).hex()
    log = Log.create(
        id,
        setup,
        pack,
        secret,
        seed=chance.randrange(10**29, 10**30),
        waits=True,
        players=owners,
        mirrors=(id, "f" * 12) if mirrored else (),
    )
    log.write((REFEREE, Dealt(laid_out, secret)))
    return log


def other_deal(chance, first, log, viewer):
    """It agrees with the first in all that the viewer has seen, and in nothing else."""
    state = log.table.state
    spare = [id for id in state.box.objectives if not any(id in hand for hand in first.objectives)]
    chance.shuffle(spare)
    hands = tuple(
        tuple(id if player.name == viewer or id in player.achieved else spare.pop() for id in hand)
        for player, hand in zip(state.players, first.objectives, strict=True)
    )
    facts = [fact for record in log.records for fact in getattr(record.body, "facts", ())]
    decks = {}
    for name, cards in first.decks.items():
        seen = 1 + sum(isinstance(fact, TurnedUp) and fact.deck == name for fact in facts)
        decks[name] = (*cards[:seen], *chance.sample(cards[seen:], len(cards[seen:])))
    return replace(first, objectives=hands, decks=decks)


def twins(seed, variant, players, viewer, moves, owners=(None, None)):
    chance, pack = random.Random(seed), default_pack(variant)
    setup = set_up(pack, NAMES[:players], variant)
    for _ in range(200):
        first = deal(box_for(pack, setup), setup, chance.randbytes(32).hex())
        one = dealt(chance, setup, pack, first, moves is None, owners[0])
        while one.table.status == "playing" and one.table.moves != moves:
            one.play(chance.choice(legal_moves(one.table.state)))
        second = other_deal(chance, first, one, viewer)
        two = dealt(chance, setup, pack, second, moves is None, owners[1])
        played = [record.body for record in one.records if isinstance(record.body, Moved)]
        # An objective that scores in only one of them is no longer a secret, so try again.
        if all(two.play(body.move).body == body for body in played):
            return one, two
    raise AssertionError("no twins")


async def feed_so_far(http, path, headers, seq):
    """Its lines up to the event of record `seq`, or of a seat's view. A scene is unpacked."""
    heard = []
    async with http.stream("GET", path, headers=headers) as feed:
        async for line in feed.aiter_lines():
            event = json.loads(line[5:]) if line.startswith("data:") else {}
            if drawn := event.get("drawn"):
                heard.append(line.replace(drawn, gzip.decompress(b64decode(drawn)).decode()))
            else:
                heard.append(line)
            if event.get("view", event).get("seq") == seq:
                break
    return heard


async def replies(ask, http, game, token, *, hidden=False):
    """All that can be asked of one game, over HTTP and NATS."""
    headers, heard = {"Accept-Encoding": "identity", **bearer(token)}, []

    async def call(method, path, **options):
        reply = await http.request(method, path, headers=headers, **options)
        assert reply.status_code < 500
        shown = {k: v for k, v in reply.headers.items() if k not in ("date", "x-request-id")}
        if "etag" in shown:
            # It differs between any two games, as their ids do, but tells no more than the body.
            body = reply.content or (await http.get(path, headers=headers)).content
            assert shown["etag"] == Compressed(re.sub(rb',"now":\d+}$', b"", body)).etag
            shown["etag"] = "of the body"
        heard.append(f"{method} {path} {reply.status_code} {shown} {reply.text}")
        return reply

    seen = (await call("GET", f"/v1/games/{game}")).json()
    assert hidden == (seen.get("code") == "no-such-game")
    seen = {"move": 0, "seq": 0} | seen
    positions = sorted({0, 1, seen["move"] // 2, seen["move"], seen["move"] + 1})
    # Every route that there is, so that a new one is covered without being named here.
    for route in ROUTES:
        if "GET" in route.methods and "games/{id}" in route.path_format:
            path = route.path_format.replace("{id}", game)
            for query in ["", *(f"?at={at}" for at in positions)] * (not path.endswith("events")):
                await call("GET", path + query)
            await call("HEAD", path)
            if path.endswith("events"):
                heard += await feed_so_far(http, path, headers, seen["seq"])
    rows = (await http.get("/v1/games", headers=headers)).json()["games"]
    heard.append(json.dumps([row for row in rows if row["game"] == game]))
    await call("GET", "/v1/me")

    mistakes = ["hire 9", "upgrade 9 cube wood", "card 9", "build castle Z9", "cycle gather 9", "?"]
    writes = [("move", {"move": move, "at": seen["move"]}) for move in mistakes]
    writes += [("move", {"move": "end", "at": 999}), ("join", {}), ("token", {"name": "Red"})]
    writes += [("resign", {"at": 999}), ("clock", {"action": "pause"})]
    writes += [("abort", {"reason": "why"}), *(("fork", {"at": at}) for at in positions)]
    for operation, body in writes:
        suffix = "s" * (operation in ("move", "token", "fork"))
        assert (await call("POST", f"/v1/games/{game}/{operation}{suffix}", json=body)).is_error
    reads = [(operation, {"at": at}) for operation in ("view", "moves") for at in positions]
    reads += [
        (name, {}) for name, each in OPERATIONS.items() if each.of_a_game and name != "resign"
    ]
    for operation, body in [*writes, *reads]:
        heard.append(json.dumps(await ask(operation, game=game, token=token, **body)))
    return heard


async def players_replies(ask, http, token, games):
    """A player's list, and their feed up to the last of their `games` unfinished games."""
    heard = []
    for front in (OverHttp(http), OverNats(ask)):
        heard.append(json.dumps(await front("my_games", token)))
        async with front.feed("my_events", token) as hear:
            for _ in range(games):
                heard.append(json.dumps(event := await hear()))
                if event["view"]["to_move"] == event["name"]:
                    heard.append(json.dumps(await hear()))
    return heard


async def all_that_is_seen(server, ask, http, journal, log, viewer, player=None):
    """With a `player`, the viewer's seat is theirs and they use their own token."""
    service, referee = server.service, server.service.referee
    public = await journal.connection.subscribe("littletown.public.*")
    await journal.connection.flush()
    start = 2 + log.table.moves - LIVE_MOVES
    await referee.put(log.prefix(start))
    tokens = await service.seats.issue(log.id, log.table.created.setup.players)
    tokens |= {viewer: player.token} if player else {}
    heard = []
    for at, record in enumerate(log.records[start : start + LIVE_MOVES], start - 2):
        mover = record.actor.removeprefix("player:")
        played = await ask("move", token=tokens[mover], move=record.body.move, at=at)
        assert played["move"] == at + 1
        heard.append(json.dumps(played))
    heard += await replies(ask, http, log.id, tokens.get(viewer))
    if player:
        heard += await players_replies(ask, http, player.token, log.table.status == "playing")
    # A fork that has ended must not give away the deal of a parent that has not.
    fork = await service.fork(OPERATOR, log.id, wire.NewFork(log.table.moves // 2))
    await service.abort(OPERATOR, fork.game, wire.Aborting("enough"))
    own = next((seat.token for seat in fork.seats if seat.name == viewer), None)
    heard += await replies(ask, http, fork.game, own, hidden=own is None)
    heard.append(json.dumps(await ask("view", game=log.id, token=fork.seats[0].token)))
    metrics = (await http.get("/metrics")).text
    told = [(await public.next_msg(30)).data.decode() for _ in range(public.pending_msgs)]
    assert len(told) >= LIVE_MOVES
    assert fork.game not in "".join(told)
    await public.unsubscribe()
    everything = "\n".join([*heard, *told])
    for secret in (log.table.created.secret, log.table.created.seed, *tokens.values()):
        assert secret not in everything + metrics
    assert log.id not in metrics
    return re.sub(r"\b([0-9a-f]{12}|[0-9a-f]{64}|[0-9a-f]{128}|\d{13})\b", "#", everything).split(
        "\n"
    )


@pytest.mark.parametrize("case", CASES, ids=str)
async def test_nothing_leaks(server, ask, web, journal, case):
    one, two = [
        await all_that_is_seen(server, ask, web, journal, log, case[3]) for log in twins(*case)
    ]
    assert one == two


@pytest.mark.parametrize("case", [case for case in CASES if case[3]][:2], ids=str)
async def test_nothing_leaks_to_a_player(server, ask, web, journal, case):
    players = [await server.service.referee.players.create("Ada") for _ in range(2)]
    logs = twins(*case, [{case[3]: each.player.id} for each in players])
    one, two = [
        await all_that_is_seen(server, ask, web, journal, log, case[3], player)
        for log, player in zip(logs, players, strict=True)
    ]
    assert one == two


@pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")
async def test_nothing_leaks_through_several_workers(server, settings, ask, journal):
    workers = set()

    async def note(reply):
        workers.add(reply.headers["x-request-id"].partition("-")[0])

    with Served(settings.data_dir, "--workers=2", nats=settings.nats_url) as served:
        # Each request has a connection of its own, and so goes to either worker.
        async with httpx.AsyncClient(
            base_url=served.url,
            limits=httpx.Limits(max_keepalive_connections=0),
            event_hooks={"response": [note]},
            timeout=60,
            verify=False,
        ) as web:
            one, two = [
                await all_that_is_seen(server, ask, web, journal, log, "Red")
                for log in twins(*CASES[1])
            ]
    assert (one, len(workers)) == (two, 2)


async def test_a_difference_that_the_viewer_may_know_is_noticed(server, ask, web, journal):
    logs = twins(1, "standard", 2, "Red", 3)
    one, two = [await all_that_is_seen(server, ask, web, journal, log, "Blue") for log in logs]
    assert one != two


async def hidden_games(front, referee, running, ada, bo):
    """One of each kind, the first of them played to its end."""
    over = await front.new_game(ada, bo, private=True)
    await play(referee, over["game"])
    games = [
        over,
        await front.operator("fork", game=over["game"], at=2),
        await front.new_game(ada, "Pal", private=True, wait=True),
        await front.operator("fork", game=running, at=0, players={"Cy": ada["player"]}),
    ]
    await play(referee, games[-1]["game"], 3)
    return [game["game"] for game in games]


async def listings(front, token, players):
    ids = [player["player"] for player in players]
    filters = [{}, {"q": "ada"}, {"player": "Ada"}, {"player": ids[0]}, {"forks": True}]
    filters += [{"status": "finished"}, {"since": 0}, {"limit": 1}]
    return [
        await front("my_games", token),
        *[await front("list", token, **each) for each in filters],
        *[await front("player", token, player=id) for id in ids],
    ]


async def test_strangers_cannot_tell_that_a_hidden_game_exists(server, ask, web, journal):
    http, nats = fronts = OverHttp(web), OverNats(ask)
    players = ada, bo, cy = await http.new_players("Ada", "Bo", "Cy")
    running = await http.new_game("Rival", cy)
    # The last two sit in the game that is forked.
    strangers = [None, cy["token"], running["seats"][0]["token"]]
    callers = [(front, token) for front in fronts for token in strangers]
    before = [await listings(front, token, players) for front, token in callers]
    public = await journal.connection.subscribe("littletown.public.>")
    await journal.connection.flush()
    async with AsyncExitStack() as stack:
        feeds = [await stack.enter_async_context(f.feed("events", t, "0")) for f, t in callers]
        own = [await stack.enter_async_context(f.feed("my_events", cy["token"])) for f in fronts]
        for hear in (*feeds, *own):
            await hear()
        hidden = await hidden_games(http, server.service.referee, running["game"], ada, bo)
        assert [await listings(front, token, players) for front, token in callers] == before
        # Had any feed told of a hidden game, that would come before this one.
        marker = (await http.new_game("Rival", cy))["game"]
        assert {(await hear())["game"]["game"] for hear in feeds} == {marker}
        assert {(await hear())["game"] for hear in own} == {marker}
    assert json.loads((await public.next_msg(30)).data)["game"] == marker

    for token in strangers:
        nothing = await replies(ask, web, "e" * 12, token, hidden=True)
        for game in hidden:
            heard = await replies(ask, web, game, token, hidden=True)
            assert [line.replace(game, "e" * 12) for line in heard] == nothing
    asked = await nats("my_events", cy["token"], after=dict.fromkeys(hidden, 0))
    assert not any(game in json.dumps(asked) for game in hidden)
    for game in hidden:
        assert (await http("view", OPERATOR_TOKEN, game=game))["game"] == game
    mine = (await http("my_games", ada["token"]))["games"]
    assert {row["game"] for row in mine} == set(hidden) - {hidden[1]}


async def test_damage_does_not_give_a_hidden_game_away(front, journal):
    ada, cy = await front.new_players("Ada", "Cy")
    private, public = [(await front.new_game(ada, "Pal", private=p))["game"] for p in (True, False)]
    fork = (await front.operator("fork", game=public, at=0))["game"]
    for game in (private, fork, public):
        last = await journal.last(f"game.{game}")
        await journal.append(f"game.{game}", b"{", after=last.sequence)
    for token, game, status in [
        (None, private, 404),
        (cy["token"], private, 404),
        (ada["token"], fork, 404),
        (ada["token"], private, 500),
        (OPERATOR_TOKEN, fork, 500),
        (None, public, 500),
    ]:
        assert (await front("view", token, game=game))["status"] == status
        assert (await front("resign", token, game=game))["status"] == status
