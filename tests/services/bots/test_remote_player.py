"""`littletown bot` with a player's token, at a real server."""

import asyncio
import json
import os
import subprocess
from contextlib import ExitStack
from itertools import combinations

import httpx

from littletown.services import AsyncClient
from littletown.services.bots import remote_player
from littletown.services.bots.remote import RemoteBot
from littletown.services.bots.remote_player import play_all_games
from tests.cli.terminal import files_only  # noqa: F401
from tests.commands import LITTLETOWN, run
from tests.servers import free_port
from tests.services.bots.seats import wait_until
from tests.serving import Served

NAMES = ["Ada", "Bo", "Cy", "Di"]
TABLES = [*combinations(NAMES, 2), *combinations(NAMES, 3)]


def test_four_bots_play_ten_signed_games_across_a_restart(tmp_path, nats_server, files_only):  # noqa: F811
    with ExitStack() as stack:
        server = stack.enter_context(Served(tmp_path / "server", nats=nats_server.url))
        operator = stack.enter_context(server.client(server.operator))
        players = {name: operator.create_player(name) for name in NAMES}

        def start(name):
            games = sum(name in table for table in TABLES)
            flags = ["--server", server.url, "--data-dir", tmp_path / name, "--games", str(games)]
            process = subprocess.Popen(
                [*LITTLETOWN, "bot", *flags, "--bot", "random", "--json"],
                stdout=stack.enter_context((tmp_path / f"{name}.jsonl").open("wb")),
                env=os.environ | {"LITTLETOWN_TOKEN": players[name].token},
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def create(table):
            return operator.create([{"player": players[n].player} for n in table], wait=True).game

        games = [create(table) for table in TABLES[:7]]
        bots = [start(name) for name in NAMES]
        wait_until(lambda: all(operator.view(game).move for game in games))
        server.kill()
        server.start()
        games += [create(table) for table in TABLES[7:]]
        assert [bot.wait(150) for bot in bots] == [0] * 4

        keys = {n: files_only.id("player", "key", "--data-dir", tmp_path / n) for n in NAMES}
        assert len(set(keys.values())) == 4
        for game, table in zip(games, TABLES, strict=True):
            (log := tmp_path / "game.jsonl").write_bytes(operator.log(game))
            pins = [f"--player={name}={keys[name]}" for name in table]
            [report] = files_only.json("verify", log, *pins)["games"]
            assert report["status"] == "finished"
            assert sorted(report["signed"]) == sorted(report["nonces"]) == list(table)

    for name in NAMES:
        ends = map(json.loads, (tmp_path / f"{name}.jsonl").read_text().splitlines())
        own = [game for game, table in zip(games, TABLES, strict=True) if name in table]
        assert sorted(end["game"] for end in ends) == sorted(own)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_refused_game_and_a_paused_one_wait_while_another_is_played(
    served, tmp_path, monkeypatch
):
    monkeypatch.setattr(remote_player, "RETRY_SECONDS", 0.05)
    requests, handle = [], httpx.AsyncHTTPTransport.handle_async_request

    def counted(transport, request):
        requests.append((request.method, request.url.path))
        return handle(transport, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", counted)
    with served.client(served.operator) as operator:
        ada = operator.create_player("Ada")
        seats, options = [{"player": ada.player}, "Bot"], {"bots": {"Bot": "random"}}
        refused, paused, free = (
            operator.create(seats, fixed_order=True, **options).game for _ in range(3)
        )
        operator.pause(paused)
        with served.client(ada.token, key_file=tmp_path / "old.key") as old_device:
            old_device.move(refused, "gather B2")
            told, ends = [], []
            async with AsyncClient(served.url, ada.token) as client:
                bot = RemoteBot(client, "random", 10, told.append)
                playing = asyncio.create_task(play_all_games(bot, ends.append, 3))
                await until(lambda: ends)
                assert [end.game for end in ends] == [free]
                [refusal] = [line for line in told if "vouch" in line]
                assert refused in refusal
                assert operator.view(paused).move == 0

                old_device.vouch(await client.player_key())
                operator.resume(paused)
                await asyncio.wait_for(playing, 60)
        own_moves = sum(e.kind == "moved" and e.by == "Ada" for e in operator.history(free))
    asked = [request for request in requests if free in request[1] and "pack" not in request[1]]
    assert asked == [("POST", f"/v1/games/{free}/moves")] * own_moves
    assert sum(refused in line for line in told) == 2, "said once that it plays, and once why not"
    wrong = run("bot", "--server", served.url, "--token", ada.token + "0", code=1)
    assert "token" in wrong.stderr


async def test_a_game_that_ends_while_the_feed_is_away_is_still_told(tmp_path, nats_server):
    with Served(tmp_path, nats=nats_server.url) as server, server.client(server.operator) as boss:
        ada = boss.create_player("Ada")
        game = boss.create([{"player": ada.player}, "Bo"], wait=True).game
        async with AsyncClient(server.url, ada.token) as client:
            feed = client.follow_me()
            assert (await anext(feed)).kind == "seated"
            server.kill()
            server.start()
            boss.abort(game, "the hall closed")
            ended = await anext(feed)
            assert (ended.kind, ended.view.aborted) == ("ended", "the hall closed")
            await feed.aclose()


def test_it_stops_at_an_address_that_never_answered():
    url = f"http://127.0.0.1:{free_port()}"
    assert run("bot", "--server", url, "--token", "x", code=3).stderr.count(url) == 1
