"""The short cut for moves answers just as the route does."""

import json
import re

import pytest
import structlog
from structlog.testing import capture_logs

from littletown.events import limits
from littletown.services.client import wire
from littletown.services.operations.web_server import serving
from littletown.services.server.access import OPERATOR
from littletown.services.server.http import direct
from littletown.services.server.service import Service
from littletown.services.server.site import Site
from tests.services.server.test_connections import sent
from tests.serving import OPERATOR_TOKEN

MOVE = b'{"move": "gather B2", "at": 0}'
SIGNATURE = {"key": "a" * 64, "seen": "b" * 64, "value": "c" * 128}
BODIES = [
    *(b"", b"{", b"[]", b"{}", b"null", b'{"move": "\xff", "at": 0}', b"[" * 99, MOVE + b"x"),
    *(b'{"move": "end", "at": %b}' % at for at in (b"0", b"9", b"-1", b'"0"', b"0.0", b"9" * 30)),
    *(b'{"move": "%b", "at": 0}' % move for move in (b"?", b"", b"\\ud800", b"a" * 500)),
    b'{"move": 1, "move": "end", "at": 0}',
    b'{"move": "end", "at": 0, "other": 1}',
    json.dumps({"move": "gather B2", "at": 0, "signature": SIGNATURE}).encode(),
    b'{"move": "end", "at": 0}'.ljust(limits.REQUEST_BYTES),
    b'{"move": "end", "at": 0}'.ljust(limits.REQUEST_BYTES + 1),
]
KEYS = [b"k", b"k", b"other", b"", b"null", b"\xe9", b"k" * 999, b"k\r\nIdempotency-Key: j"]
HEADERS = [
    *(b"Idempotency-Key: " + key for key in KEYS),
    *(b"Content-Type: " + kind for kind in (b"application/x-msgpack", b"multipart/form-data")),
    b"Origin: https://app.example",
    b"Accept: text/html",
    b"Accept-Encoding: gzip",
]


async def answers(server):
    seated = await server.service.create(OPERATOR, wire.NewGame(["Red", "Blue"], fixed_order=True))
    other = await server.service.create(OPERATOR, wire.NewGame(["Red", "Blue"]))
    red, blue = (seat.token for seat in seated.seats)
    path, heard = f"/v1/games/{seated.game}/moves", []

    async def post(body=MOVE, token=red, header=b"X-Other: 1", path=path):
        head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
        head += f"Authorization: Bearer {token}\r\n" if token else ""
        async with sent(server, head.encode() + header + b"\r\n\r\n" + body) as (reader, _):
            lines = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")
            length = next(line for line in lines if line.startswith("content-length"))
            text = (await reader.readexactly(int(length.split()[1]))).decode()
        lines = [re.sub(r"^(date|x-request-id):.*", r"\1", line) for line in lines]
        heard.append((sorted(lines), re.sub(r"[0-9a-f]{12,}", "#", text)))

    async def move(caller, game, asked, key):
        if asked.move == "gather B2":
            heard.append((caller.name, asked, key))
        return await Service.move(server.service, caller, game, asked, key)

    server.service.move = move
    with capture_logs() as logged:
        for body in BODIES:
            await post(body)
        for token in (blue, None, "wrong", OPERATOR_TOKEN, other.seats[0].token):
            await post(token=token)
        await post(path=f"/v1/games/{'e' * 12}/moves")
        for header in HEADERS:
            await post(header=header)
        await post(path=f"{path}?at=x")
        await post(b'{"move": "end", "at": 1}'.ljust(2000))
    return heard, [(line.get("route"), line.get("status"), line.get("code")) for line in logged]


@pytest.fixture
def logs_of_requests():
    """A command that an earlier test ran in this process may have raised the level."""
    before = structlog.get_config()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("info"))
    yield
    structlog.configure(**before)


async def test_it_answers_as_the_route_does(settings, monkeypatch, logs_of_requests):
    site, taken, send_json = Site(origins=frozenset({"https://app.example"})), [], direct.send_json
    monkeypatch.setattr(direct, "send_json", lambda *given: taken.append(1) or send_json(*given))
    async with serving(settings, operator_token=OPERATOR_TOKEN, site=site) as server:
        short = await answers(server)
        assert (count := len(taken)) >= 2
        monkeypatch.setattr(direct, "_is_plain", lambda *_: False)
        routed = await answers(server)
    assert len(taken) == count
    assert short == routed
    assert {status for _, status, _ in short[1]} >= {200, 400, 401, 403, 404, 409, 413, 422}
