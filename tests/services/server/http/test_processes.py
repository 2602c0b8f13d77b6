"""Referees as an operator runs them: several at once, stopped, killed and cut off from NATS."""

import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from tests.commands import run, run_json
from tests.games import NAMES
from tests.servers import free_port
from tests.services.tables import new_game
from tests.serving import Served


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_four_programs_finish_artisans_through_two_referees(nats_server, tmp_path):
    with ExitStack() as stack:
        one, two = (
            stack.enter_context(Served(tmp_path / name, nats=nats_server.url, operator=None))
            for name in ("one", "two")
        )
        # The first made the operator's token, and the second accepts it.
        assert (two.operator, one.operator in one.stderr()) == (None, False)
        two.operator = one.operator
        game, tokens = two.create(NAMES, variant="advanced", wait=True, fixed_order=False)
        receipts = [tmp_path / f"{name}.receipts" for name in NAMES]
        program = [sys.executable, Path(__file__).with_name("player.py")]
        players = [
            subprocess.Popen([*program, referee.url, tokens[name], file])
            for name, referee, file in zip(NAMES, [one, two] * 2, receipts, strict=True)
        ]
        for player in players:
            stack.callback(player.kill)
        assert [player.wait(150) for player in players] == [0] * 4
        with one.client() as first, two.client() as second:
            (tmp_path / "game.jsonl").write_bytes(first.log(game))
            moves, keys = second.view(game).move, [first.key(), second.key()]

    assert sum(len(file.read_text().splitlines()) for file in receipts) == moves + 4
    flags = [*(f"--receipt={file}" for file in receipts), *(f"--key={key}" for key in keys)]
    said = run("verify", tmp_path / "game.jsonl", *flags).stdout
    assert f"{moves + 4} receipts" in said


async def overdue_game(data_dir):
    async with open_referee(Settings(data_dir)) as referee:
        return await new_game(referee, clock=Clock(1, 0))


def test_a_clean_stop_and_a_kill_lose_no_feed_answer_or_deadline(tmp_path):
    with Served(tmp_path, port=free_port()) as server, ThreadPoolExecutor(1) as thread:
        game, tokens = server.create()
        with server.client(tokens["Red"], patience=90) as red, server.client(patience=90) as fan:
            feed = fan.follow(game)
            seen = [next(feed).seq]
            rest = thread.submit(lambda: [event.seq for event in feed])
            first = red.move(game, "gather B2", 0, key="k")
            assert server.stop() == 0
            assert "exception" not in server.stderr()
            assert '"level":"info"' in server.stderr()
            assert '"level":"error"' not in server.stderr()

            server.start()
            server.kill()
            timed = asyncio.run(overdue_game(tmp_path))
            server.start()
            assert red.move(game, "gather B2", 0, key="k") == first
            red.resign(game)
            assert seen + rest.result(90) == [0, 1, 2, 3, 4]
            # The list only reads, so whatever ends this game is the referee's own doing.
            eventually(lambda: timed in [row.game for row in fan.games("finished")])
            assert audit(fan.log(timed)).status == "finished"


@pytest.mark.parametrize("fault, cure", [("kill", "start"), ("pause", "resume")])
def test_without_nats_the_answer_is_503_and_then_all_is_well(nats_server, tmp_path, fault, cure):
    with Served(tmp_path, nats=nats_server.url) as server:
        game, tokens = server.create()
        with (
            server.http(tokens["Red"]) as red,
            server.http() as http,
            ThreadPoolExecutor(30) as pool,
        ):
            path = f"/v1/games/{game}"
            move = {"json": {"move": "gather B2", "at": 0}, "headers": {"Idempotency-Key": "k"}}
            with http.stream("GET", f"{path}/events") as feed:
                getattr(nats_server, fault)()
                asked = [pool.submit(red.post, f"{path}/moves", **move)]
                asked += [
                    pool.submit(http.get, url) for url in ["/healthz", "/v1/games", *[path] * 25]
                ]
                for reply in (each.result() for each in asked):
                    assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
                    assert str(nats_server.port) not in reply.text
                getattr(nats_server, cure)()
                eventually(lambda: http.get("/healthz").status_code == 200)
                with server.client(tokens["Red"], patience=60) as patient:
                    assert patient.move(game, "gather B2", 0, key="k").move == 1
                    patient.resign(game)
                    assert [row.status for row in patient.games()] == ["finished"]
                assert feed.read().count(b"data: ") == 5


def test_limits_are_for_each_caller(tmp_path):
    with Served(tmp_path, "--max-feeds=2", "--max-forks=1", env={"LITTLETOWN_MAX_RATE": "1"}) as s:
        game, tokens = s.create()
        path = f"/v1/games/{game}"
        with s.http() as http, s.http(tokens["Red"]) as red, s.http(s.operator) as operator:
            with http.stream("GET", f"{path}/events"), http.stream("GET", f"{path}/events"):
                assert http.get(f"{path}/events").json()["code"] == "too-many-feeds"
                with red.stream("GET", f"{path}/events") as feed:
                    assert feed.status_code == 200
            # Asked as Blue, so that a long wait uses up no allowance that is needed below.
            with s.http(tokens["Blue"]) as blue:
                eventually(lambda: "littletown_open_feeds 0.0" in blue.get("/metrics").text)
            red.post(f"{path}/resign")
            forks = [each.post(f"{path}/forks", json={"at": 0}) for each in (http, red, operator)]
            assert [reply.status_code for reply in forks] == [201, 429, 201]
            refused = next(r for r in (http.get("/v1/key") for _ in range(999)) if r.is_error)
            assert (refused.json()["code"], refused.headers["retry-after"]) == ("too-fast", "1")
            assert red.get(path).status_code == 200
        with s.client() as patient:
            assert patient.view(game).status == "finished"


def test_the_operators_commands(settings):
    with Served(settings.data_dir, operator=None) as server:
        game, tokens = server.create(NAMES[:3], wait=True)
        remote = ["--server", server.url, "--token"]
        blue = run("token", game[:6], "blue").stdout.strip()
        with server.http(tokens["Blue"]) as old:
            eventually(lambda: old.get("/v1/me").status_code == 401)
        assert "not known" in run("join", game, *remote, tokens["Blue"], code=1).stderr
        assert "Blue joins" in run("join", game, *remote, blue).stdout
        with server.client(tokens["Green"]) as green:
            green.join(game)
        assert "dealt" in run("join", game, "--as", "red", "--nonce", "n").stdout
        assert "Red resigns" in run("resign", game, "--as", "Red").stdout
        operator = run("token", "--operator").stdout.strip()
        with server.http(server.operator) as old:
            eventually(lambda: old.get("/v1/me").status_code == 401)
        assert "aborted: fire" in run("abort", game, "--reason", "fire", *remote, operator).stdout
        assert run("rebuild").stdout == "Rebuilt the list of games: 1 game.\n"
        assert run_json("show", game, "--server", server.url)["aborted"] == "fire"
        assert "can't listen" in run("serve", "--port", server.port, code=1).stderr
