"""Two games that differ only in what a viewer may not know look the same to that viewer."""

import json
import random
import re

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
from tests.games import NAMES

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


def dealt(chance, setup, pack, laid_out, mirrored):
    id, secret = chance.randbytes(6).hex(), chance.randbytes(32).hex()
    log = Log.create(
        id,
        setup,
        pack,
        secret,
        seed=chance.randrange(10**29, 10**30),
        waits=True,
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


def twins(seed, variant, players, viewer, moves):
    chance, pack = random.Random(seed), default_pack(variant)
    setup = set_up(pack, NAMES[:players], variant)
    for _ in range(200):
        first = deal(box_for(pack, setup), setup, chance.randbytes(32).hex())
        one = dealt(chance, setup, pack, first, moves is None)
        while one.table.status == "playing" and one.table.moves != moves:
            one.play(chance.choice(legal_moves(one.table.state)))
        two = dealt(chance, setup, pack, other_deal(chance, first, one, viewer), moves is None)
        played = [record.body for record in one.records if isinstance(record.body, Moved)]
        # An objective that scores in only one of them is no longer a secret, so try again.
        if all(two.play(body.move).body == body for body in played):
            return one, two
    raise AssertionError("no twins")


async def replies(ask, http, game, token):
    """All that can be asked of one game, over HTTP and NATS."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    heard = []

    async def call(method, path, **options):
        reply = await http.request(method, path, headers=headers, **options)
        assert reply.status_code < 500
        shown = {k: v for k, v in reply.headers.items() if k not in ("date", "x-request-id")}
        heard.append(f"{method} {path} {reply.status_code} {shown} {reply.text}")
        return reply

    seen = (await call("GET", f"/v1/games/{game}")).json()
    positions = sorted({0, 1, seen["move"] // 2, seen["move"], seen["move"] + 1})
    # Every route that there is, so that a new one is covered without being named here.
    for route in ROUTES:
        if "GET" in route.methods and "games/{id}" in route.path_format:
            path = route.path_format.replace("{id}", game)
            for query in ["", *(f"?at={at}" for at in positions)] * (not path.endswith("events")):
                await call("GET", path + query)
    async with http.stream("GET", f"/v1/games/{game}/events", headers=headers) as feed:
        async for line in feed.aiter_lines():
            heard.append(line)
            if line.startswith("data:") and json.loads(line[5:])["seq"] == seen["seq"]:
                break
    rows = (await http.get("/v1/games", headers=headers)).json()["games"]
    heard.append(json.dumps(next(row for row in rows if row["game"] == game)))
    await call("GET", "/v1/me")

    mistakes = ["hire 9", "upgrade 9 cube wood", "card 9", "build castle Z9", "cycle gather 9", "?"]
    writes = [("move", {"move": move, "at": seen["move"]}) for move in mistakes]
    writes += [("move", {"move": "end", "at": 999}), ("join", {}), ("token", {"name": "Red"})]
    writes += [("abort", {"reason": "why"}), *(("fork", {"at": at}) for at in positions)]
    for operation, body in writes:
        suffix = "s" * (operation in ("move", "token", "fork"))
        assert (await call("POST", f"/v1/games/{game}/{operation}{suffix}", json=body)).is_error
    reads = [(operation, {"at": at}) for operation in ("view", "moves") for at in positions]
    for operation, body in [*writes, *reads, ("history", {}), ("log", {}), ("pack", {})]:
        heard.append(json.dumps(await ask(operation, game=game, token=token, **body)))
    return heard


async def all_that_is_seen(server, ask, journal, log, viewer):
    service, referee = server.service, server.service.referee
    public = await journal.connection.subscribe("littletown.public.*")
    await journal.connection.flush()
    start = 2 + log.table.moves - LIVE_MOVES
    await referee.put(log.prefix(start))
    tokens = await service.seats.issue(log.id, log.table.created.setup.players)
    heard = []
    for at, record in enumerate(log.records[start : start + LIVE_MOVES], start - 2):
        mover = record.actor.removeprefix("player:")
        played = await ask("move", token=tokens[mover], move=record.body.move, at=at)
        assert played["move"] == at + 1
        heard.append(json.dumps(played))
    async with httpx.AsyncClient(base_url=server.url, timeout=60, verify=False) as http:
        heard += await replies(ask, http, log.id, tokens.get(viewer))
        # A fork that has ended must not give away the deal of a parent that has not.
        fork = await service.fork(OPERATOR, log.id, wire.NewFork(log.table.moves // 2))
        await service.abort(OPERATOR, fork.game, wire.Aborting("enough"))
        own = next((seat.token for seat in fork.seats if seat.name == viewer), None)
        heard += await replies(ask, http, fork.game, own)
        heard.append(json.dumps(await ask("view", game=log.id, token=fork.seats[0].token)))
        metrics = (await http.get("/metrics")).text
    told = [(await public.next_msg(30)).data.decode() for _ in range(public.pending_msgs)]
    assert len(told) >= LIVE_MOVES + 4
    await public.unsubscribe()
    everything = "\n".join([*heard, *told])
    for secret in (log.table.created.secret, log.table.created.seed, *tokens.values()):
        assert secret not in everything + metrics
    assert log.id not in metrics
    return re.sub(r"\b([0-9a-f]{12}|[0-9a-f]{64}|[0-9a-f]{128}|\d{13})\b", "#", everything).split(
        "\n"
    )


@pytest.mark.parametrize("case", CASES, ids=str)
async def test_nothing_leaks(server, ask, journal, case):
    one, two = [await all_that_is_seen(server, ask, journal, log, case[3]) for log in twins(*case)]
    assert one == two


async def test_a_difference_that_the_viewer_may_know_is_noticed(server, ask, journal):
    logs = twins(1, "standard", 2, "Red", 3)
    one, two = [await all_that_is_seen(server, ask, journal, log, "Blue") for log in logs]
    assert one != two
