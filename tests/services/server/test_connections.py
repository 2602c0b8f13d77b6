"""What comes before any route: bytes on a connection."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import pytest

from littletown.events.errors import Unreachable
from littletown.services.client import wire
from littletown.services.server.access import OPERATOR
from littletown.services.server.http import protocol
from littletown.services.server.limits import Limits
from tests.serving import OPERATOR_TOKEN

BODY = b'{"players": ["Red", "Blue"]}'
CREATE = (
    f"POST /v1/games HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {OPERATOR_TOKEN}\r\n"
    f"Content-Length: {len(BODY)}\r\n"
).encode()


@asynccontextmanager
async def sent(server, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port)
    writer.write(data)
    try:
        async with asyncio.timeout(60):
            yield reader, writer
    finally:
        writer.close()


async def answer(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    length = int(head.partition(b"content-length: ")[2].split()[0])
    return int(head.split()[1]), json.loads(await reader.readexactly(length))


async def test_an_offer_of_http_2_loses_no_body(server):
    """Java's own client makes one with every request."""
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n\r\n"
    async with sent(server, CREATE + offer + BODY) as (reader, writer):
        assert (await answer(reader))[0] == 201
        writer.write(CREATE + offer)
        await asyncio.sleep(0.02)
        writer.write(BODY)
        assert (await answer(reader))[0] == 201
    assert len((await server.service.directory.page()).games) == 2


async def test_what_is_not_http_gets_a_problem(server):
    for data in (b"hello\r\n\r\n", b"GET /a b HTTP/1.1\r\n\r\n", b"CONNECT x:1 HTTP/1.1\r\n\r\n"):
        async with sent(server, data) as (reader, _):
            status, problem = await answer(reader)
            assert (status, problem["code"], await reader.read()) == (400, "not-http", b"")


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(protocol, "SENDING_SECONDS", 0.5)


@pytest.mark.usefixtures("hurried")
async def test_a_slow_request_is_dropped_and_a_quiet_feed_is_not(server):
    game = (await server.service.create(OPERATOR, wire.NewGame(["Red", "Blue"]))).game
    async with sent(server, f"GET /v1/games/{game}/events HTTP/1.1\r\n\r\n".encode()) as (feed, _):
        for start in (b"", CREATE, CREATE + b"\r\n{"):
            async with sent(server, start) as (reader, _):
                status, problem = await answer(reader)
                assert (status, problem["code"], await reader.read()) == (408, "too-slow", b"")
        assert isinstance(wire.error_of(wire.Problem(**problem)), Unreachable)
        await server.service.referee.abort(game, "enough")
        assert b"too-slow" not in await feed.readuntil(b'"kind":"sealed"')


@pytest.mark.parametrize("options", [{"limits": Limits(connections=8)}])
async def test_spectators_leave_connections_for_players(server):
    service = server.service
    fan, ann = [await service.referee.players.create(name) for name in ("Fan", "Ann")]
    seated = await service.create(OPERATOR, wire.NewGame(["Red", wire.PlayerSeat(ann.player.id)]))
    feed = f"/v1/games/{seated.game}/events"
    red = next(seat.token for seat in seated.seats if seat.name == "Red")

    async def get(path, token=None):
        auth = f"Authorization: Bearer {token}\r\n" if token else ""
        request = f"GET {path} HTTP/1.1\r\nHost: x\r\n{auth}\r\n".encode()
        reader, writer = await stack.enter_async_context(sent(server, request))
        return await reader.readuntil(b"\r\n\r\n"), reader, writer

    async def until_open(count):
        while service.quotas.open_connections != count:
            await asyncio.sleep(0.005)

    async with AsyncExitStack() as stack:
        for _ in range(6):
            assert b" 200 " in (await get(feed))[0]
        for path, token, status in [
            (feed, None, b" 503 "),
            (feed, fan.token, b" 503 "),
            ("/v1/events", None, b" 503 "),
            ("/v1/key", None, b" 200 "),
        ]:
            head, reader, _ = await get(path, token)
            assert status in head
            await reader.read()
            await until_open(6)
        assert b" 200 " in (await get(feed, ann.token))[0]
        head, _, last = await get(feed, red)
        assert b" 200 " in head

        head, reader, _ = await get("/v1/key", red)
        assert (head.split()[1], b"retry-after: 1\r\n" in head) == (b"503", True)
        assert json.loads(await reader.readuntil(b"}"))["code"] == "busy"
        assert b"littletown_open_connections 8.0" in service.metrics.text()
        last.close()
        await until_open(7)
        assert b" 200 " in (await get("/v1/me/events", fan.token))[0]
