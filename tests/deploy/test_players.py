"""What a player's NATS credentials can and can't do, on the cluster that deploy/ describes."""

import asyncio
import json
from contextlib import asynccontextmanager

import nats
import pytest

from littletown.services.client.wire import NewGame
from littletown.services.referee import open_referee
from littletown.services.server.access import OPERATOR
from littletown.services.server.jobs import running
from littletown.services.store.broker.program import find_server
from tests.deployed import Deployed, monitor
from tests.servers import current_server
from tests.services.store.broker.steps import until


@pytest.fixture(scope="module", params=["usual", "current"])
def cluster(request, tmp_path_factory):
    program = find_server() if request.param == "usual" else current_server()
    if program is None:
        pytest.skip("TEST_NATS_SERVER names no second nats-server")
    cluster = Deployed(tmp_path_factory.mktemp("cluster"), program=program)
    cluster.passwords = {login: cluster.add_player(login) for login in ("ann", "bob")}
    with cluster:
        asyncio.run(cluster.ready())
        yield cluster


@pytest.fixture
async def service(cluster):
    async with open_referee(cluster.settings, lasting=True) as referee, running(referee) as service:
        yield service


@pytest.fixture
async def game(service):
    """A game's id, and the token of the seat to move."""
    seated = await service.create(OPERATOR, NewGame(["Ann", "Bob"], fixed_order=True))
    return seated.game, seated.seats[0].token


class Player:
    def __init__(self):
        self.client = nats.NATS()
        self.denials, self.heard = [], []

    async def on_error(self, error):
        self.denials.append(str(error))

    async def hear(self, message):
        self.heard.append(message)

    async def listen(self, *subjects):
        for subject in subjects:
            await self.client.subscribe(subject, cb=self.hear)
        await self.client.flush(30)

    async def ask(self, operation, **fields):
        """It asks again until word of the referee has reached this player's server."""
        async with asyncio.timeout(60):
            while True:
                try:
                    asked = json.dumps(fields).encode()
                    reply = await self.client.request(f"littletown.ask.{operation}", asked, 30)
                    return json.loads(reply.data)
                except nats.errors.NoRespondersError:
                    await asyncio.sleep(0.05)

    async def is_denied(self, act, subject):
        await until(lambda: any(f'{act} to "{subject.lower()}"' in d for d in self.denials))


@asynccontextmanager
async def player(cluster, login, server=0):
    one = Player()
    await one.client.connect(
        cluster.servers[server].url,
        user=login,
        password=cluster.passwords[login],
        error_cb=one.on_error,
        allow_reconnect=False,
        connect_timeout=30,
    )
    try:
        yield one
    finally:
        await one.client.close()


async def test_a_player_moves_and_others_hear_only_the_public_event(cluster, game):
    id, token = game
    async with player(cluster, "ann", 0) as ann, player(cluster, "bob", 0) as bob:
        private = ["littletown.ask.*", "littletown.ask.move", "_R_.>", ">"]
        await bob.listen("littletown.public.*", "_INBOX.>", *private)
        await bob.client.subscribe("littletown.ask.*", "littletown", cb=bob.hear)
        await bob.ask("key")
        bob.heard.clear()
        played = await ann.ask("move", token=token, move="gather C2", at=0)
        assert played["receipt"]["game"] == id
        await until(lambda: any(b"gather C2" in message.data for message in bob.heard))
        for subject in private:
            await bob.is_denied("subscription", subject)
        # His own reply comes after any that could have leaked, and shows that he was listening.
        await bob.ask("me")
        await until(lambda: any(b"spectator" in message.data for message in bob.heard))
    others = {message.subject for message in bob.heard if b"spectator" not in message.data}
    assert {subject for subject in others if not subject.startswith("_INBOX.")} == {
        f"littletown.public.{id}"
    }
    assert not any(b"receipt" in m.data or token.encode() in m.data for m in bob.heard)


async def test_a_player_can_neither_read_nor_write_the_streams(cluster, service, game):
    id, token = game
    journal, subject = service.referee.journal, f"littletown.log.game.{id}"
    end = await journal.end()
    forbidden = [
        subject,
        "littletown.log.operator",
        "littletown.directory.1.game.0",
        f"littletown.public.{id}",
        "_INBOX.someone",
        "$JS.API.STREAM.INFO.LITTLETOWN",
        "$JS.API.STREAM.MSG.GET.LITTLETOWN",
        "$JS.API.DIRECT.GET.LITTLETOWN",
        "$JS.API.CONSUMER.CREATE.LITTLETOWN",
        "$JS.API.STREAM.SNAPSHOT.LITTLETOWN",
        "$JS.API.STREAM.DELETE.LITTLETOWN",
        "$JS.API.STREAM.CREATE.KV_mine",
        "$KV.mine.key",
        "$SYS.REQ.ACCOUNT.PING.CONNZ",
    ]
    unheard = [subject, "littletown.log.>", "littletown.>", "$JS.>", "$KV.>", "$SYS.>"]
    async with player(cluster, "ann", 1) as ann:
        await ann.listen("_INBOX.mine", *unheard)
        for target in forbidden:
            await ann.client.publish(target, b'{"seq": 1}', reply="_INBOX.mine")
            await ann.is_denied("publish", target)
        for target in unheard:
            await ann.is_denied("subscription", target)
        await ann.ask("move", token=token, move="gather C2", at=0)
    assert ann.heard == []
    assert await journal.end() == end + 1


async def test_a_reply_subject_reaches_nobody_but_the_player_who_names_it(cluster, service, game):
    id, token = game
    journal, overheard = service.referee.journal, Player()
    end = await journal.end()
    await journal.connection.subscribe("_INBOX.referee", cb=overheard.hear)
    async with player(cluster, "ann", 2) as ann, player(cluster, "bob", 2) as bob:
        await bob.listen("littletown.public.*", "_INBOX.bob")
        await ann.listen("_INBOX.bob")
        await ann.ask("key")
        for reply in (
            f"littletown.log.game.{id}",
            "littletown.log.operator",
            f"littletown.public.{id}",
            "littletown.ask.resign",
            "$JS.API.STREAM.DELETE.LITTLETOWN",
            "_INBOX.referee",
            "_INBOX.bob",
        ):
            await ann.client.publish("littletown.ask.me", b"{}", reply=reply)
        await until(lambda: ann.heard)
        await ann.ask("move", token=token, move="gather C2", at=0)
        await until(lambda: any(b"gather C2" in message.data for message in bob.heard))
    assert all("seq" in json.loads(message.data) for message in bob.heard)
    assert overheard.heard == []
    assert await journal.end() == end + 1


@pytest.mark.parametrize(
    "login", [{}, {"user": "referee", "password": "guess"}, {"user": "ann", "password": ""}]
)
async def test_nobody_gets_in_without_a_password(cluster, login):
    one = Player()
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await one.client.connect(
            cluster.servers[0].url, allow_reconnect=False, error_cb=one.on_error, **login
        )


async def test_a_route_needs_the_password(cluster):
    host, port = cluster.servers[0].env["NATS_CLUSTER_LISTEN"].split(":")
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(b'CONNECT {"name": "stranger", "cluster": "littletown"}\r\n')
    assert b"Authorization Violation" in await reader.read()
    writer.close()


async def test_a_new_player_gets_in_once_the_servers_have_restarted_in_turn(cluster, game):
    cluster.passwords["cleo"] = cluster.add_player("cleo")
    for server in cluster.servers:
        await asyncio.to_thread(server.stop)
        await asyncio.to_thread(server.start)
        await until(lambda server=server: monitor(server, "healthz").is_success)
    async with player(cluster, "cleo") as cleo:

        async def moved():
            answer = await cleo.ask("move", token=game[1], move="gather C2", at=0, key="one")
            return "receipt" in answer

        await until(moved)
