"""Outages and jumps of the wall clock, on real processes."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from littletown.services.audit import audit
from tests.commands import run
from tests.faults.proxy import Proxy
from tests.faults.rigged import DAY, WallClock
from tests.faults.site import wait_for
from tests.servers import NatsServer
from tests.serving import Served

HOUR = {"bank": 3_600_000, "increment": 0}
# Longer than the silence that counts as an outage.
OUTAGE_SECONDS = 3


def kinds(served, game):
    with served.client() as client:
        return [event.kind for event in client.history(game)]


def deadline(served, game):
    with served.client() as client:
        return client.view(game).deadline


def given_back(served, game):
    wait_for("an outage", lambda: "outage" in kinds(served, game), seconds=60)


@pytest.fixture
def nats(tmp_path, program):
    with NatsServer(tmp_path / "nats", program=program) as server:
        yield server


def test_an_outage_of_the_referees_is_given_back_once(tmp_path, nats_server):
    one, two = (Served(tmp_path / name, nats=nats_server.url) for name in ("one", "two"))
    with ExitStack() as stack:
        stack.enter_context(one)
        untimed, _ = one.create()
        slow, _ = one.create(clock=HOUR)
        quick, _ = one.create(clock={"bank": 2500, "increment": 0})
        waiting, _ = one.create(check_in=2500)
        before, killed = deadline(one, slow), time.monotonic()
        one.kill()
        time.sleep(OUTAGE_SECONDS)
        # A command would have settled this game first, and refused the move as late.
        run("move", quick, "gather B2", "--nats", nats_server.url)
        down = time.monotonic() - killed
        with ThreadPoolExecutor() as pool:
            for returning in [pool.submit(one.start), pool.submit(stack.enter_context, two)]:
                returning.result()

        wait_for("a time-out", lambda: "timed_out" in kinds(two, quick), seconds=60)
        wait_for("the check-in to end", lambda: "sealed" in kinds(one, waiting), seconds=60)
        assert kinds(one, quick)[2:4] == ["outage", "moved"]
        assert kinds(one, waiting) == ["created", "outage", "aborted", "sealed"]
        assert kinds(one, slow) == ["created", "dealt", "outage"]
        assert kinds(one, untimed) == ["created", "dealt"]
        assert deadline(two, slow) - before >= down * 1000
        with one.client() as client:
            assert audit(client.log(waiting)).ok


def test_only_an_outage_that_leaves_no_referee_is_given_back(tmp_path, nats):
    with (
        Proxy(nats.port) as proxy,
        Served(tmp_path / "near", nats=nats.url) as near,
        Served(tmp_path / "far", nats=f"nats://127.0.0.1:{proxy.port}") as far,
    ):
        game, tokens = near.create(clock=HOUR)
        before = deadline(near, game)
        with proxy.stalled():
            time.sleep(OUTAGE_SECONDS)
        with far.client(tokens["Red"]) as red:
            red.move(game, "gather B2")
        assert kinds(far, game) == ["created", "dealt", "moved"]

        nats.kill()
        time.sleep(OUTAGE_SECONDS)
        nats.start()
        with far.client(tokens["Red"]) as red:
            red.move(game, "end", 1)
            red_time = next(each for each in red.view(game).players if each.name == "Red")
        assert kinds(near, game)[3:] == ["outage", "moved"]
        turn_ended = deadline(near, game) - HOUR["bank"]
        assert turn_ended + red_time.time_left - before >= OUTAGE_SECONDS * 1000


def test_a_wall_clock_that_is_a_day_ahead_moves_no_deadline(tmp_path, nats_server):
    wall = WallClock(tmp_path / "wall")
    one, two = (Served(tmp_path / name, nats=nats_server.url) for name in ("one", "two"))
    one.program = two.program = wall.program
    with one:
        game, tokens = one.create(clock=HOUR)
        before = deadline(one, game)
        wall.set(DAY)
        with one.client(tokens["Red"]) as red:
            red.move(game, "gather B2")
        command = [*wall.program, "move", game, "end", "--nats", nats_server.url]
        subprocess.run(command, check=True, capture_output=True)
        with two:
            wall.set(0)
            with two.client(tokens["Blue"]) as blue:
                blue.move(game, "gather C2")
            assert "timed_out" not in kinds(two, game)
            assert 0 < deadline(two, game) - before < 600_000
            quick, _ = two.create(clock={"bank": 200, "increment": 0})
            wait_for("a clock to run out", lambda: "sealed" in kinds(one, quick), seconds=60)


def test_a_restore_costs_nobody_time(tmp_path):
    game = run("new", "--players", "Red,Blue", "--fixed-order", "--clock", "4s+0s").stdout.strip()
    made = time.monotonic()
    run("backup", tmp_path / "backup")
    time.sleep(max(0, made + 4 - time.monotonic()))
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")
    run("move", game, "gather B2", "--data-dir", tmp_path / "restored")
    # Where it was made, commands alone played it, and so its clock has run on.
    assert "ran out of time" in run("move", game, "gather B2", code=1).stderr
