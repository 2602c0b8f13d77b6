"""Bots at a real server: in the server's own seats, and from another process."""

import json
import os
import subprocess

from littletown.services.audit import audit
from littletown.services.referee import Seats
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal
from tests.commands import LITTLETOWN, run
from tests.services.bots.seats import rogue_program, wait_until
from tests.serving import Served


def test_a_servers_bot_answers_after_a_restart_and_from_two_referees(tmp_path, nats_server):
    with Served(tmp_path, nats=nats_server.url) as one:
        game, tokens = one.create(bots={"Blue": "search"})
        with one.client(tokens["Red"]) as red:
            red.move(game, "gather B2")
            red.move(game, "end")
            wait_until(lambda: red.view(game).move == 4)
            gather = red.moves(game)[0]
            one.kill()
            run("move", game, gather, "end", "--nats", nats_server.url)
            one.start()
            assert wait_until(lambda: (seen := red.view(game)).move > 6 and seen.to_move == "Red")

        with Served(tmp_path, nats=nats_server.url) as two, two.client(two.operator) as operator:
            fork = operator.fork(game, 4, bots={"Red": "greedy", "Blue": "random"}).game
            *_, seal = operator.follow(fork)
            assert seal.kind == "sealed"
            assert audit(operator.log(fork)).status == "finished"
            assert "failed" not in one.stderr() + two.stderr()


async def test_a_server_runs_no_code_that_it_is_sent_or_finds_stored(served, tmp_path):
    code = f"exec:touch {tmp_path / 'ran'}"
    with served.http(served.operator) as http:
        asked = {"players": ["Red", "Blue"], "bots": {"Red": code}}
        assert http.post("/v1/games", json=asked).status_code in (400, 422)
    game, _ = served.create()
    async with open_journal(load_settings(data_dir=str(served.data_dir))) as journal:
        await Seats(journal).seat_bots(game, {"Red": code})
    wait_until(lambda: "code-not-allowed" in served.stderr())
    assert not (tmp_path / "ran").exists()


def test_remote_bots_join_and_finish_a_game_despite_a_crash(served):
    game, tokens = served.create(wait=True)
    command = [*LITTLETOWN, "bot", "--server", served.url, "--json"]
    environment = os.environ | {"LITTLETOWN_TOKEN": tokens["Blue"]}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as blue:
        try:
            red = run(
                *("bot", "--server", served.url, "--token", tokens["Red"]),
                *("--bot", rogue_program("crash")),
            )
            end = json.loads(blue.communicate(timeout=120)[0])
        finally:
            blue.kill()
    assert red.stderr.count("exited with status 7") == 1
    assert red.stdout.startswith("Blue wins")
    assert (end["game"], end["winners"]) == (game, ["Blue"])
    assert "token of a seat" in run("bot", "--server", served.url, code=1).stderr
