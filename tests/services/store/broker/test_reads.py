"""The quicker ways to read a subject, and the stream's settings for them."""

import asyncio
import json
import re

import pytest

from littletown.events.errors import Unreachable
from littletown.services.runtime.settings import Settings, load_settings
from littletown.services.store.broker import LostRecords, cursor, open_journal, trail
from littletown.services.store.broker import journal as journal_module
from littletown.services.store.broker.versions import admit
from tests.losses import disk
from tests.servers import NatsServer, current_server
from tests.services.store.broker.steps import refusal, write

on_current = pytest.mark.skipif(not current_server(), reason="it needs TEST_NATS_SERVER")


async def requests_for(journal, work):
    """What `work` gives, and the first word of each request that it makes to JetStream."""
    client, asked = journal.connection, []
    listener = await client.listen("$JS.API.>", lambda message: asked.append(message.subject))
    result = await work
    await client.flush()
    await listener.unsubscribe()
    return result, [subject.split(".")[2] for subject in asked]


async def write_in_turn(journal, count):
    """Two logs, as a chain writes them."""
    sequences = {"game.a": [], "game.b": []}
    for number in range(count):
        for subject, earlier in sequences.items():
            after, headers = max(earlier, default=0), trail.signpost(earlier)
            data = f"{subject} number {number}.".encode()
            earlier.append(await journal.append(subject, data, after=after, headers=headers))


async def config_of(journal, **changes):
    info = await journal.connection.request("$JS.API.STREAM.INFO.LITTLETOWN", b"", 30)
    config = json.loads(info.data)["config"]
    if changes:
        update = json.dumps(config | changes).encode()
        await journal.connection.request("$JS.API.STREAM.UPDATE.LITTLETOWN", update, 30)
    return config.get("allow_direct"), config.get("compression")


async def test_a_trail_gives_what_a_scan_does_or_nothing(program, tmp_path, monkeypatch):
    monkeypatch.setattr(journal_module, "_FAR_MESSAGES", 0)
    with NatsServer(tmp_path / "nats", program=program) as server:
        settings = Settings(tmp_path / "data", server.url)
        async with open_journal(settings) as journal:
            await write_in_turn(journal, 40)
            a, b = await journal.surviving("game.a"), await journal.surviving("game.b")
            assert not any(entry.headers for entry in a)
            read, asked = await requests_for(journal, journal.read("game.a"))
            # One request for each message, and none that makes NATS look for one.
            assert (read, "CONSUMER" in asked) == (a, False)
            assert len(asked) <= 44
            for after in (1, 2, 31, 33, 64, 77, 79):
                later = [entry for entry in a if entry.sequence > after]
                assert await journal.read("game.a", after=after) == later
            mended = await journal.append_unguarded("game.a", b"mended")
            await journal.append("game.a", b"later", after=mended)
            assert (
                await trail.back_from(
                    journal.link, journal.direct, await journal.newest("game.a"), 0
                )
                is None
            )
            assert len(await journal.read("game.a")) == 42
        server.stop()
        disk.flip(server.folder, disk.offset_of(server.folder, b[20].data))
        server.start()
        async with open_journal(settings) as journal:
            assert await trail.back_from(journal.link, journal.direct, b[-1], 0) is None
            assert await journal.read("game.b") == await journal.surviving("game.b")
        server.kill()
        disk.cut(server.folder, disk.offset_of(server.folder, b"later"))
        server.start().stop()
        server.start()
        async with open_journal(settings) as journal:
            assert isinstance(await refusal(journal.read("game.a")), LostRecords)


@on_current
async def test_both_writes_that_an_old_cluster_let_pass_are_read_after_an_upgrade(
    tmp_path, monkeypatch
):
    """No sound server stores a guard twice, so another header stands in for it."""
    monkeypatch.setattr(journal_module, "_FAR_MESSAGES", 0)
    monkeypatch.setattr(trail, "_GUARD", re.compile(rb"\r\nGuard: (\d+)\r\n"))
    with NatsServer(tmp_path / "nats", program=current_server()) as server:
        async with open_journal(Settings(tmp_path / "writer", server.url)) as journal:
            for data, guard in [(b"first", 0), (b"winner", 1), (b"stray", 1)]:
                await journal.append_unguarded("game.a", data, {"Guard": str(guard)})
        async with open_journal(Settings(tmp_path / "reader", server.url)) as journal:
            for after, expected in [(0, [1, 2, 3]), (1, [2, 3])]:
                read = await journal.read("game.a", after=after)
                assert [entry.sequence for entry in read] == expected


@on_current
async def test_batches_replace_a_consumer_where_the_account_may_use_them(tmp_path):
    users = """authorization { users: [
        {user: all, password: x}
        {user: few, password: x, permissions: {publish: {deny: ["$JS.API.DIRECT.>"]}}}
    ]}"""
    count = cursor.BATCH_MESSAGES + 5
    with NatsServer(tmp_path, program=current_server(), config=users) as server:

        def login(user):
            return open_journal(load_settings(nats_url=server.url.replace("//", f"//{user}:x@")))

        async with login("all") as journal, login("few") as denied:
            writes = (journal.append_unguarded("game.a", b"", {"A": "é"}) for _ in range(count))
            await asyncio.gather(*writes)
            scanned = await journal.surviving("game.a")
            assert len(scanned) == count
            for reader, way, other in [
                (journal, "DIRECT", "CONSUMER"),
                (denied, "CONSUMER", "DIRECT"),
            ]:
                read, asked = await requests_for(reader, reader.read("game.a"))
                assert (read, way in asked, other in asked) == (scanned, True, False)
            await config_of(journal, allow_direct=False)
            assert await journal.read("game.a") == scanned


@on_current
async def test_an_older_stream_is_updated_if_the_account_may_and_compressed_on_request(
    tmp_path, caplog
):
    users = """authorization { users: [
        {user: all, password: x}
        {user: few, password: x, permissions: {publish: {deny: ["$JS.API.STREAM.UPDATE.>"]}}}
    ]}"""
    with NatsServer(tmp_path, program=current_server(), config=users) as server:

        async def opened(user, compress=None, **changes):
            url = server.url.replace("//", f"//{user}:x@")
            settings = load_settings(nats_url=url, nats_compression=compress)
            async with open_journal(settings) as journal:
                if not await journal.end():
                    await write(journal, "game.a", 3)
                assert len(await journal.read("game.a")) == 3
                return await config_of(journal, **changes)

        assert await opened("all", allow_direct=False) == (True, "none")
        assert await opened("few") == (False, "none")
        assert not caplog.text
        assert await opened("few", compress=1) == (False, "none")
        assert "COMPRESSION has no effect" in caplog.text
        assert await opened("all", compress=1) == (True, "s2")
        assert await opened("all") == (True, "s2")
        assert await opened("all", compress=0) == (True, "none")


def test_a_server_without_compression_may_not_open_a_compressed_store(tmp_path):
    block = tmp_path / "jetstream/$G/streams/LITTLETOWN/msgs/1.blk"
    block.parent.mkdir(parents=True)
    block.write_bytes(b"plain")
    admit((2, 15, 1), tmp_path)
    admit((2, 9, 25), tmp_path)
    block.write_bytes(b"cmp\x01")
    admit((2, 10, 0), tmp_path)
    with pytest.raises(Unreachable, match="would damage them"):
        admit((2, 9, 25), tmp_path)


@on_current
async def test_the_leader_gives_what_a_lagging_replica_lacks(tmp_path, monkeypatch):
    """A second server, which has only the first messages, stands in for the replica."""
    with (
        NatsServer(tmp_path / "leader", program=current_server()) as leader,
        NatsServer(tmp_path / "replica", program=current_server()) as replica,
    ):
        async with (
            open_journal(Settings(tmp_path / "a", leader.url)) as journal,
            open_journal(Settings(tmp_path / "b", replica.url)) as behind,
        ):
            await write_in_turn(journal, 40)
            await write_in_turn(behind, 20)
            journal.direct, whole = behind.direct, await journal.surviving("game.a")
            for far in (0, 1000):
                monkeypatch.setattr(journal_module, "_FAR_MESSAGES", far)
                read, asked = await requests_for(behind, journal.read("game.a"))
                assert (read, "DIRECT" in asked) == (whole, True)
