"""A real disk of a few megabytes, which another program fills."""

import asyncio
import re
import subprocess
from contextlib import suppress

import pytest

from littletown.events.errors import Unreachable
from littletown.services.operations.doctor import examine
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import Overtaken, api, disk, embedded, link, open_journal
from littletown.services.store.broker.program import server_version
from littletown.services.store.directory import Directory
from tests.commands import run
from tests.games import random_log
from tests.servers import NatsServer
from tests.services.store.broker.steps import refusal, until, visit

# More than the room that is left in a file's last page.
LARGE = b"x" * 10_000


@pytest.fixture
def small(tmp_path):
    folder = tmp_path / "small"
    folder.mkdir()
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "small", folder], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this user may not mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with suppress(OSError):
        (folder / "filler").write_bytes(bytes(9 * 2**20))


async def problems(settings, **options):
    return [each.code async for each in examine(settings, **options) if each.level == "problem"]


async def test_a_full_disk_stops_moves_alone_and_only_while_it_is_full(
    program, small, tmp_path, monkeypatch
):
    monkeypatch.setattr(disk, "_RECHECK_SECONDS", 0)
    settings = load_settings(small)
    async with open_referee(settings, lasting=True) as referee:
        log = await referee.put(random_log(moves=0))
        fill(small)
        assert (await refusal(referee.move(log.id, "gather C2"))).code == "store-full"
        assert not referee.journal.link.unsettled
        assert not await referee.journal.healthy()
        assert len((await Directory(referee.journal, small).page()).games) == 1
        (small / "filler").unlink()
        assert await referee.journal.healthy()
        directory = Directory(referee.journal, small)
        await directory.catch_up()
        await referee.move(log.id, "gather C2")
        await referee.put(random_log(seed=2, moves=0))
        fill(small)
        assert len((await directory.page()).games) == 2

    (small / "filler").unlink()
    fill(small)
    assert await problems(settings) == ["store-full"]
    await asyncio.to_thread(run, "backup", tmp_path / "backup", "--data-dir", small)
    assert (tmp_path / "backup").stat().st_size > 500


@pytest.fixture
async def overtaken(program, small, monkeypatch):
    """A journal, and a write that passed the look at the disk just before the disk filled."""
    monkeypatch.setattr(embedded, "_STOP_SECONDS", 0.2)
    # A restart may be slow on a busy machine.
    monkeypatch.setattr("littletown.services.store.broker.journal.TIMEOUT", 30)
    async with open_journal(load_settings(small), lasting=True) as journal:
        await journal.append("game.a", b"kept", after=0)
        fill(small)
        with monkeypatch.context() as patch:
            patch.setattr(disk.Disk, "check_room", lambda self: None)
            writing = asyncio.create_task(journal.append("game.a", LARGE, after=1))
            await asyncio.sleep(0.3)
        yield journal, writing


async def test_a_server_that_met_the_full_disk_is_restarted(overtaken, small):
    journal, writing = overtaken
    assert (await refusal(writing)).code == "store-full"
    assert [entry.data for entry in await journal.read("game.a")] == [b"kept"]
    (small / "filler").unlink()
    assert await journal.healthy()
    assert await journal.append("game.a", LARGE, after=1) == 2


async def test_it_is_restarted_though_there_is_room_again(overtaken, small, monkeypatch):
    journal, writing = overtaken
    monkeypatch.setattr(api, "PATIENCE", 0)
    (small / "filler").unlink()
    with suppress(Unreachable):
        await writing
    await until(journal.healthy)
    with suppress(Overtaken):
        await journal.append("game.a", LARGE, after=1)
    assert [entry.data for entry in await journal.read("game.a")] == [b"kept", LARGE]


async def test_the_embedded_limit_is_the_same_at_each_start(small):
    limits = set()
    for size in (0, 2**20):
        (small / "filler").write_bytes(bytes(size))
        await visit(data_dir=small)
        limits.add(re.search(r"max_file_store: (\d+)", (small / "nats/server.conf").read_text())[1])
    assert [int(limit) for limit in limits] == [8 * 2**20 - 8 * 2**20 // 10]


async def test_an_outside_stream_that_is_frozen(program, small, tmp_path, monkeypatch):
    if server_version(program) < (2, 14):
        pytest.skip("older servers stop answering altogether")
    store = f'store_dir: "{small}"\nmax_file_store: 1GB'
    with NatsServer(tmp_path / "server", program=program, jetstream=store) as server:
        settings = load_settings(nats_url=server.url)
        async with open_journal(settings, lasting=True) as journal:
            await journal.append("filler", b"kept", after=0)
            fill(small)
            with monkeypatch.context() as patch:
                patch.setattr(link, "TIMEOUT", 1.0)
                patch.setattr(api, "PATIENCE", 0)
                codes = [
                    (await refusal(journal.append("filler", LARGE, after=1))).code for _ in range(2)
                ]
            assert codes == ["outcome-unknown", "store-full"]
            (small / "filler").unlink()
            assert not await journal.healthy()
            assert await problems(settings, write=True) == ["store-full"]
            server.stop()
            server.start()
            await until(journal.healthy)
            await journal.append("filler", LARGE, after=1)


async def test_a_servers_own_limit_fails_health_and_the_doctor(program, tmp_path):
    with NatsServer(tmp_path, program=program, jetstream="max_file_store: 100KB") as server:
        settings = load_settings(nats_url=server.url)
        async with open_journal(settings, lasting=True) as journal:

            async def write_until(end):
                for after in range(await journal.end(), end):
                    await journal.append("filler", b"x" * 900, after=after)

            await write_until(50)
            assert 0.45 < (await journal.condition()).fullness < 0.55
            assert await journal.healthy()
            assert (await refusal(write_until(200))).code == "store-full"
            assert not await journal.healthy()
            assert "store-full" in await problems(settings)
            server.stop()
            config = tmp_path / "server.conf"
            config.write_text(config.read_text().replace("100KB", "1MB"))
            server.start()
            await until(journal.healthy)
            assert await problems(settings) == []
