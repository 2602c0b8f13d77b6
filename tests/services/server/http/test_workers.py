"""`serve --workers`: several referees that look like one from outside."""

import json
import os
import re
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from littletown.events.errors import InvalidInput
from littletown.services.operations import supervisor
from tests.commands import run
from tests.services.server.fronts import bearer
from tests.services.server.http.test_processes import eventually
from tests.serving import Served

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")


def workers_of(server):
    pid = server.process.pid
    return set(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def one_client_at_each(server, stack):
    """A request's id begins with its worker's, and a client stays on its connection."""
    clients = {}
    for _ in range(64):
        http = stack.enter_context(server.http())
        clients[http.get("/v1/key").headers["x-request-id"].partition("-")[0]] = http
        if len(clients) == 2:
            return clients.values()
    raise AssertionError("one worker took every connection")


def play_on_one_connection(server, games):
    """As a proxy does. Each request is cut at another place, and has a second behind it."""

    def answer():
        status, length = answers.readline().split()[1], 0
        while header := answers.readline().strip():
            length += int(header.split()[1]) if header.startswith(b"content-length") else 0
        assert status == b"200"
        return json.loads(answers.read(length))

    with socket.create_connection(("127.0.0.1", server.port), 60) as line, server.http() as http:
        answers = line.makefile("rb")
        for at, cut in enumerate([None, 20, 60, -50]):
            for game, tokens in games:
                path = f"/v1/games/{game}"
                token = tokens[http.get(path).json()["to_move"]]
                body = json.dumps({"move": http.get(f"{path}/moves").json()[0], "at": at})
                sent = (
                    f"POST {path}/moves HTTP/1.1\r\nAuthorization: Bearer {token}\r\n"
                    f"Content-Length: {len(body)}\r\n\r\n{body}GET {path} HTTP/1.1\r\n\r\n"
                ).encode()
                line.sendall(first := sent[:cut])
                http.get("/v1/key")
                line.sendall(sent[len(first) :])
                assert (answer()["receipt"]["game"], answer()["game"]) == (game, game)


def test_two_workers_are_one_server(tmp_path):
    flags = ["--open", "--max-players=3", "--max-feeds=1"]
    server = Served(tmp_path, *flags, operator=None, env={"LITTLETOWN_WORKERS": "2"})
    with server, ExitStack() as stack:
        one, two = one_client_at_each(server, stack)
        assert one.get("/v1/key").json() == two.get("/v1/key").json()
        made = [each.post("/v1/players", json={"name": "Ann"}) for each in (one, two) * 2]
        assert [reply.status_code for reply in made] == [201, 201, 201, 429]
        game, _ = server.create()
        with one.stream("GET", f"/v1/games/{game}/events"):
            assert two.get(f"/v1/games/{game}/events").json()["code"] == "too-many-feeds"

        # Whichever worker a seat reaches, one of them takes all the moves of a game.
        game, tokens = server.create()
        takers = set()
        for at, http in enumerate((one, two, one, two)):
            name = http.get(f"/v1/games/{game}").json()["to_move"]
            move = {"move": http.get(f"/v1/games/{game}/moves").json()[0], "at": at}
            reply = http.post(f"/v1/games/{game}/moves", json=move, headers=bearer(tokens[name]))
            assert reply.json()["move"] == at + 1
            takers.add(reply.headers["x-request-id"].partition("-")[0])
        assert len(takers) == 1
        owned = {}
        while len(owned) < 2:
            game, tokens = server.create()
            owned[int(game, 16) % 2] = game, tokens
        play_on_one_connection(server, owned.values())

        def sign_ups(http):
            counted = r'route="POST /v1/players",status="\d+",worker="\d"} (\d+)'
            return sum(map(int, re.findall(counted, http.get("/metrics").text)))

        eventually(lambda: sign_ups(two) == 4)
        assert two.get("/healthz").status_code == 200
        assert "can't listen" in run("serve", "--workers=2", "--port", server.port, code=1).stderr

        workers = workers_of(server)
        assert (len(workers), server.stop()) == (2, 0)
        assert not any(map(is_running, workers))
        assert (server.stdout().count("Operator token"), server.stdout().count("Serving")) == (1, 1)
        assert server.stderr().count('"stopping"') == 2
        assert '"level":"error"' not in server.stderr()


def test_a_worker_is_replaced_and_none_outlives_its_parent(nats_server, tmp_path):
    with Served(tmp_path, "--workers=2", nats=nats_server.url) as server, ExitStack() as stack:
        os.kill(killed := min(workers_of(server)), signal.SIGKILL)
        eventually(lambda: server.stderr().count('"serving"') == 3)
        assert "a worker was killed by signal 9" in server.stderr()
        assert all(http.get("/healthz").is_success for http in one_client_at_each(server, stack))
        workers = workers_of(server)
        assert len(workers - {killed}) == 2
        server.kill()
        eventually(lambda: not any(map(is_running, workers)))


def test_it_gives_up_on_a_worker_that_cannot_start(nats_server, tmp_path):
    with Served(tmp_path, "--workers=2", nats=nats_server.url) as server:
        (tmp_path / "referee.key").write_text("no key")
        workers = workers_of(server)
        os.kill(min(workers), signal.SIGKILL)
        assert server.process.wait(60) == 1
        assert re.search("littletown: gave up .* 5 times: .*referee.key is not", server.stderr())
        assert not any(map(is_running, workers))
        with pytest.raises(RuntimeError, match=r"littletown: \S*referee.key is not"):
            server.start()


def test_another_platform_is_refused(monkeypatch):
    monkeypatch.setattr(supervisor, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(InvalidInput, match="--workers needs Linux"):
        supervisor.supervise(2, "127.0.0.1", 0, None, None)
