"""A backup taken while games are played, and restored into an empty cluster."""

import asyncio

import msgspec
import pytest

from tests.commands import run, run_json
from tests.deployed import Deployed
from tests.faults.players import Players
from tests.faults.site import wait_for
from tests.servers import current_server
from tests.serving import Served


@pytest.mark.timeout(600)
def test_a_backup_taken_under_load_restores_into_an_empty_cluster(tmp_path, settings):
    backup, receipts = tmp_path / "backup", tmp_path / "receipts"
    with Deployed(tmp_path / "new", program=current_server()) as cluster:
        with Served(settings.data_dir) as served:
            game, tokens = served.create()
            with served.client(tokens["Red"]) as red:
                first = red.move(game, "gather C2", 0, key="first")
            with Players([served.url] * 2, served.operator, seed=0, tables=4) as players:
                wait_for("play", lambda: players.moves > 500 or players.surprises)
                kept = {attempt.receipt for attempt in list(players.attempts)} - {None}
                before = players.moves
                run("backup", backup)
                assert players.moves > before
            assert players.surprises == []
        asyncio.run(cluster.ready())
        assert "Before you serve" not in run("restore", backup, "--nats", cluster.url).stderr
        with (
            Served(settings.data_dir, nats=cluster.url) as served,
            served.client(tokens["Red"]) as red,
        ):
            assert red.move(game, "gather C2", 0, key="first") == first
            assert red.move(game, "end").move == 2
            games = [row.game for row in red.games()]
        assert {receipt.game for receipt in kept} < set(games)
        receipts.write_bytes(msgspec.json.Encoder().encode_lines(list(kept)))
        run("verify", *games, "--receipt", receipts, "--nats", cluster.url, "--jobs", 1)
        # Without a current server to test on, the doctor rightly objects to the cluster.
        found = run_json("doctor", "--games", "--nats", cluster.url, code=int(not current_server()))
        codes = {each["code"] for each in found}
        assert "damaged-game" not in codes
        assert {"replicas", "games"} <= codes
