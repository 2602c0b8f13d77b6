"""A server that is paused or cut off refuses nothing: what is sent to it gets no answer."""

import asyncio
import gc
import math
import weakref
from contextlib import ExitStack, suppress

import pytest

from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import Journal, api, direct, link, open_journal
from tests.faults.proxy import Proxy
from tests.servers import NatsServer, current_server
from tests.services.store.broker.steps import until
from tests.services.store.broker.test_reads import config_of, on_current, write_in_turn


@on_current
@pytest.mark.parametrize("silent_at_first", [True, False])
async def test_one_silence_sends_a_clusters_reads_to_the_leader(
    tmp_path, monkeypatch, silent_at_first
):
    """A listener that takes the direct gets and answers none stands in for the silent replica."""
    monkeypatch.setattr(direct, "_REST_SECONDS", math.inf)
    with NatsServer(tmp_path / "nats", program=current_server()) as server:
        async with open_journal(Settings(tmp_path / "data", server.url)) as alone:
            await write_in_turn(alone, 40)
            clustered, client, swallowed = Journal(alone.link, 3), alone.connection, []
            clustered.direct.offered = True
            if not silent_at_first:
                await clustered.direct.works()
            await config_of(alone, allow_direct=False)
            await client.listen("$JS.API.DIRECT.>", swallowed.append)
            for subject in ("game.a", "game.b"):
                assert await clustered.read(subject) == await alone.surviving(subject)
            assert len(swallowed) <= 16
            # The silence says nothing of the account's permissions.
            await config_of(alone, allow_direct=True)
            clustered.direct._rests_until = 0
            monkeypatch.setattr(clustered.direct, "_silence_seconds", 60)
            assert await clustered.direct.works()


@pytest.mark.parametrize("operation", ["STREAM.INFO.ANY", "STREAM.MSG.GET.ANY"])
async def test_a_read_that_an_election_drops_is_sent_again(journal, monkeypatch, operation):
    monkeypatch.setattr(link, "TIMEOUT", 30)
    monkeypatch.setattr(link, "_ELECTION_SECONDS", math.inf)
    monkeypatch.setattr(link, "_RESEND_SECONDS", 0.01)
    monkeypatch.setattr(journal.link, "api_prefix", "electing.")
    with suppress(link.NoListener):
        await journal.link.request("nobody.listens", b"")
    client, heard = journal.connection, asyncio.Queue()
    await client.listen("electing.>", heard.put_nowait)
    asking = asyncio.create_task(api.ask_once(journal.link, operation, {}, api.Reply))
    await until(lambda: heard.qsize() > 1 or asking.done())
    await client.publish(heard.get_nowait().reply, b"{}")
    assert await asking == api.Reply()


async def test_a_server_that_was_left_is_tried_again_only_after_all_others(
    tmp_path, nats_server, monkeypatch
):
    monkeypatch.setattr(link, "_RECONNECT_SECONDS", 0)
    with ExitStack() as stack:
        ports = [stack.enter_context(Proxy(nats_server.port)).port for _ in range(3)]
        urls = ",".join(f"nats://127.0.0.1:{port}" for port in ports)
        async with open_journal(Settings(tmp_path, urls)) as journal:
            client, visited = journal.connection, []
            for _ in range(9):
                visited.append(client.connected_url.port)
                await client.reconnect()
                await until(lambda: client.is_connected and not journal.link.lost.is_set())
    assert sorted(visited[:3]) == sorted(ports)
    assert visited == visited[:3] * 3


async def test_an_unanswered_request_frees_its_caller_without_the_collector(journal, monkeypatch):
    async def ask(held):
        with suppress(link.NoAnswer):
            await journal.link.request("silent", b"")

    monkeypatch.setattr(link, "TIMEOUT", 0)
    monkeypatch.setattr(journal.link, "_timer", None)
    await journal.connection.listen("silent", lambda message: None)
    held = asyncio.Event()
    freed = weakref.ref(held)
    gc.disable()
    try:
        await ask(held)
        del held
        await asyncio.sleep(0)
        assert freed() is None
    finally:
        gc.enable()
