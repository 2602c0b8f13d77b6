import os
import re
import signal
import stat
import subprocess
import sys
from contextlib import aclosing, contextmanager

import pytest

from littletown.events.errors import Unreachable
from littletown.services.store.broker import open_journal
from littletown.services.store.broker import program as finder
from littletown.services.store.broker.embedded import EmbeddedServer
from tests.services.store.broker.steps import refusal, until, visit

# One interpreter that forks, because twenty would spend seconds on their imports.
RACE = """
import asyncio, os
from littletown.services.store.broker import Overtaken, open_journal
from littletown.services.runtime.settings import load_settings

async def race():
    async with open_journal(load_settings()) as journal:
        try:
            await journal.append("game.a", b"", after=0)
            os.write(1, b"won ")
        except Overtaken:
            os.write(1, b"lost ")

for _ in range(20):
    if not os.fork():
        asyncio.run(race())
        os._exit(0)
for _ in range(20):
    os.wait()
"""
STAY = """
import sys
from littletown.services.store.broker.embedded import EmbeddedServer
from littletown.services.runtime.settings import load_settings

with EmbeddedServer(load_settings().data_dir):
    print(flush=True)
    sys.stdin.read()
"""


def server_pid(data_dir):
    return int(re.match(r"\[(\d+)\]", (data_dir / "nats/server.log").read_text())[1])


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@contextmanager
def command():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STAY], start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == b"\n"
        yield process


async def test_games_outlast_the_server_in_a_folder_of_any_name(program, tmp_path):
    folder = tmp_path / 'my "games" [1] $HOME *?\\ 町\'\n'
    assert [await visit(data_dir=folder), await visit(data_dir=folder)] == [1, 2]
    assert not alive(server_pid(folder))
    synced = "sync_interval: always" in (folder / "nats/server.conf").read_text()
    assert synced == (finder.server_version(program) >= (2, 10))


async def test_only_the_user_can_get_in(settings):
    with EmbeddedServer(settings.data_dir) as server:
        assert server.url.startswith("nats://127.0.0.1:")
        assert (await refusal(visit(server.url))).code == "nats-refused"
        assert await visit(server.url, nats_token=server.token) == 1
    holders = [
        path
        for path in settings.data_dir.rglob("*")
        if path.is_file() and server.token.encode() in path.read_bytes()
    ]
    assert [stat.S_IMODE(path.stat().st_mode) for path in holders] == [0o600]
    assert stat.S_IMODE((settings.data_dir / "nats").stat().st_mode) == 0o700


def test_twenty_processes_share_a_server_and_leave_none(settings):
    done = subprocess.run([sys.executable, "-c", RACE], capture_output=True, text=True)
    assert (sorted(done.stdout.split()), done.stderr) == (["lost"] * 19 + ["won"], "")
    assert not alive(server_pid(settings.data_dir))


async def test_the_server_goes_when_its_last_command_is_killed(settings):
    with command() as process:
        pid = server_pid(settings.data_dir)
        assert alive(pid)
        process.kill()
    await until(lambda: not alive(pid))


async def test_ctrl_c_in_the_command_that_started_it_leaves_it_to_the_others(settings):
    with command() as process:
        pid = server_pid(settings.data_dir)
        async with open_journal(settings) as journal:
            os.killpg(process.pid, signal.SIGINT)
            process.wait()
            assert await journal.append("game.a", b"", after=0) == 1
            assert server_pid(settings.data_dir) == pid
    assert not alive(pid)


async def test_a_server_that_dies_is_started_again_for_everyone(settings):
    async with (
        open_journal(settings, lasting=True) as one,
        open_journal(settings, lasting=True) as other,
        aclosing(other.follow(">")) as feed,
    ):
        await one.append("game.a", b"before", after=0)
        assert (await anext(feed)).data == b"before"
        pid = server_pid(settings.data_dir)
        os.kill(pid, signal.SIGKILL)
        await until(lambda: not alive(pid))
        await until(one.healthy)
        await one.append("game.a", b"after", after=1)
        assert (await anext(feed)).data == b"after"
    assert not alive(server_pid(settings.data_dir))


async def test_a_data_directory_that_cannot_be_used(tmp_path):
    (tmp_path / "file").touch()
    assert (await refusal(visit(data_dir=tmp_path / "file"))).code == "bad-data-dir"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (None, "which is no program"),
        ("echo hello", "doesn't run as a nats-server"),
        ("echo nats-server: v2.7.4", "is version 2.7 and littletown needs 2.9"),
        ("echo nats-server: v2.11.0; echo out of cheese", "didn't start: 'out of cheese'"),
    ],
)
async def test_a_program_that_cannot_serve(tmp_path, monkeypatch, script, said):
    if script:
        (tmp_path / "server").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "server").chmod(0o755)
    monkeypatch.setenv("LITTLETOWN_NATS_SERVER", str(tmp_path / "server"))
    assert said in str(await refusal(visit()))


def test_without_a_program_the_command_that_installs_it_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("LITTLETOWN_NATS_SERVER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(finder, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(finder, "_SYSTEM_FOLDER", str(tmp_path))
    monkeypatch.setattr(finder, "_systems", lambda: ["darwin"])
    with pytest.raises(Unreachable, match="brew install nats-server"):
        finder.find_server()
