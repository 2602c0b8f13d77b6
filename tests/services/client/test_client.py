import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from littletown.events.errors import (
    Conflict,
    Forbidden,
    IllegalMove,
    InvalidInput,
    NotFound,
    Unreachable,
)
from littletown.services import AsyncClient, Client
from littletown.services.audit import audit, read_receipts
from tests.servers import free_port

MANUAL = Path(__file__).parents[3] / "docs" / "client.md"


def lose_answers(monkeypatch, count, old=()):
    """The next POSTs reach the referee, and their answers never come back.

    The `old` addresses have no `/v1/about`, as in release 0.1.
    """
    handle, sent = httpx.HTTPTransport.handle_request, []

    def lossy(transport, request):
        if str(request.url).removesuffix("/v1/about") in old:
            request.url = request.url.join("/v1/nothing")
        response = handle(transport, request)
        if request.method != "POST":
            return response
        sent.append(request)
        if len(sent) <= count:
            response.close()
            raise httpx.ReadError("cut")
        return response

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lossy)
    return sent


def test_a_move_whose_answer_is_lost_is_made_once(shared, monkeypatch, tmp_path):
    game, tokens = shared.create()
    with shared.client(tokens["Red"], receipts=tmp_path / "receipts") as red:
        sent = lose_answers(monkeypatch, 2)
        played = red.move(game, "gather B2", 0)
        assert (len(sent), played.move, red.view(game).move) == (3, 1, 1)
        assert read_receipts(tmp_path / "receipts") == red.receipts == [played.receipt]


def test_a_creation_is_not_repeated_at_a_server_that_ignores_its_key(shared, monkeypatch):
    sent = lose_answers(monkeypatch, 1, old=[shared.url])
    with pytest.raises(Unreachable):
        shared.create()
    assert len(sent) == 1


def test_a_creation_whose_answer_is_lost_is_made_once(shared, monkeypatch):
    sent, retried = lose_answers(monkeypatch, 2), []
    with shared.client(shared.operator, on_retry=retried.append) as operator:
        seated = operator.create(["Once", "Only"], fixed_order=True)
        assert (len(sent), [error.code for error in retried]) == (3, ["server-down"] * 2)
        assert [row.game for row in operator.games(player="Once")] == [seated.game]
    with shared.client(seated.seats[0].token) as once:
        assert once.me().game == seated.game


def test_a_lost_creation_is_not_repeated_at_another_referee_that_is_older(shared, monkeypatch):
    older = shared.url.replace("127.0.0.1", "localhost")
    sent = lose_answers(monkeypatch, 1, old=[older])
    with Client([shared.url, older], shared.operator) as operator, pytest.raises(Unreachable):
        operator.create(["Cy", "Di"])
    assert len(sent) == 1


def test_it_moves_on_from_a_referee_that_is_down(shared):
    down = f"http://127.0.0.1:{free_port()}"
    with Client([down, shared.url], shared.operator) as client:
        game = client.create(["Ann", "Bo"]).game
        assert client.find(game[:9].upper()) == game
        assert [row.game for row in client.games("playing", "bo")] == [game]
        assert client.pack(game).hash == client.view(game).pack
    with Client(down, patience=0.2) as client, pytest.raises(Unreachable, match="can't reach"):
        list(client.follow(game))


def test_it_raises_what_the_referee_would(shared):
    game, tokens = shared.create()
    with shared.client(tokens["Red"]) as red, Client(f"{shared.url}/games") as lost:
        for error, attempt in [
            (IllegalMove, lambda: red.move(game, "end")),
            (InvalidInput, lambda: red.move(game, "dance")),
            (Conflict, lambda: red.move(game, "end", 5)),
            (Forbidden, lambda: red.log(game)),
            (NotFound, lambda: list(red.follow("0" * 12))),
            (NotFound, lambda: red.view("../key")),
            (NotFound, lambda: red.find("no")),
        ]:
            with pytest.raises(error):
                attempt()
        with pytest.raises(NotFound, match="give only http://host:port"):
            lost.me()


def test_what_http_cannot_carry_is_refused_at_once(shared):
    game, tokens = shared.create()
    with shared.client(tokens["Red"]) as red:
        for code, attempt in [
            ("bad-key", lambda: red.move(game, "gather B2", 0, key="é")),
            ("bad-key", lambda: red.move(game, "gather B2", 0, key="a\nb")),
            ("bad-key", lambda: red.move(game, "gather B2", 0, key=" a")),
            ("bad-text", lambda: list(red.games(player="\udcff"))),
            ("too-large", lambda: list(red.games(player="x" * 70_000))),
        ]:
            with pytest.raises(InvalidInput) as caught:
                attempt()
            assert caught.value.code == code
        assert red.move(game, "gather B2", 0, key="move 1").move == 1


@pytest.mark.parametrize(
    ("name", "value"), [("all_proxy", "socks://ann:hunter2@127.0.0.1"), ("SSL_CERT_FILE", "none")]
)
def test_a_bad_setting_of_the_network_is_named(monkeypatch, name, value):
    for exception in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(exception, raising=False)
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInput, match=name.upper()) as caught:
        Client("https://127.0.0.1")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("url", ["", "ftp://x", "http://", "http://x:99999", "http://x/#token=abc"])
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(InvalidInput, match=r"looks like http://host:8000$"):
        Client(url)


def test_the_manuals_example(shared, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)
    done = subprocess.run(
        [sys.executable, "-c", example.replace("http://127.0.0.1:8000", shared.url)],
        cwd=tmp_path,
        env={"LITTLETOWN_OPERATOR_TOKEN": shared.operator},
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert done.stdout.startswith("Winners: "), done.stderr
    receipts = read_receipts(tmp_path / "receipts.jsonl")
    report = audit((tmp_path / "game.jsonl").read_bytes(), receipts=receipts)
    assert report.status == "finished"
    assert receipts


def test_both_clients_have_the_same_methods():
    def signatures(kind):
        methods = inspect.getmembers(kind, inspect.isfunction)
        return {n: inspect.signature(m) for n, m in methods if n == "__init__" or n[0] != "_"}

    assert signatures(Client) == signatures(AsyncClient)


async def test_the_asyncio_client_follows_one_game_while_it_moves_in_it(shared):
    game, tokens = shared.create()
    down = f"http://127.0.0.1:{free_port()}"
    async with AsyncClient([down, shared.url], tokens["Red"], patience=0) as red:

        async def kinds():
            return [event.kind async for event in red.follow(game)]

        # All of these fail together at the first address, and all go on to the second.
        await asyncio.gather(*(red.view(game) for _ in range(4)))
        following = asyncio.create_task(kinds())
        await red.move(game, "gather B2")
        await red.resign(game)
        assert await following == ["created", "dealt", "moved", "resigned", "sealed"]


async def test_the_blocking_client_works_inside_an_event_loop(shared):
    game, _ = shared.create()
    with shared.client() as anyone:
        assert next(anyone.follow(game)).kind == "created"
        assert anyone.view(game).move == 0
