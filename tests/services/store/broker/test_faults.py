"""The journal while connections break and servers die."""

import asyncio
from contextlib import aclosing, asynccontextmanager

import pytest

from littletown.events.errors import Unreachable
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import Journal, Overtaken, api, link, open_journal
from littletown.services.store.broker import journal as journal_module
from littletown.services.store.broker.program import server_version
from tests.servers import NatsCluster, NatsServer
from tests.services.store.broker.steps import refusal, until, write


class Wire:
    """Stands between a client and its server, and once loses what passes with `marker` in it."""

    def __init__(self, port):
        self.port = port
        self.marker = None
        self.hang_up = True
        self.meanwhile = None

    async def serve(self, reader, writer):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(
            self.carry(reader, to_server), self.carry(from_server, writer), return_exceptions=True
        )

    async def carry(self, reader, writer):
        try:
            while data := await reader.read(65536):
                if self.marker and self.marker in data:
                    self.marker = None
                    if self.meanwhile:
                        await self.meanwhile()
                    if self.hang_up:
                        return
                else:
                    writer.write(data)
        finally:
            writer.close()


@asynccontextmanager
async def wired(server):
    wire = Wire(server.port)
    async with await asyncio.start_server(wire.serve, "127.0.0.1", 0) as listener:
        url = f"nats://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        async with open_journal(load_settings(nats_url=url), lasting=True) as journal:
            # Its requests would otherwise come before the first write, and be the ones lost.
            await journal.losses.survey()
            yield wire, journal


THE_WRITE, ITS_ACK = b"HPUB littletown.log", b'"seq":'


@pytest.mark.parametrize("lost", [THE_WRITE, ITS_ACK])
@pytest.mark.parametrize("hang_up", [True, False])
async def test_a_write_that_gets_no_answer_is_stored_once(nats_server, monkeypatch, lost, hang_up):
    async with wired(nats_server) as (wire, journal):
        monkeypatch.setattr(link, "TIMEOUT", 0.3)
        wire.marker, wire.hang_up = lost, hang_up
        assert await journal.append("game.a", b"mine", after=0) == 1
        assert wire.marker is None
        await until(journal.healthy)
        assert [entry.data for entry in await journal.read("game.a")] == [b"mine"]


async def test_a_request_that_insists_is_sent_again_while_it_waits(journal, monkeypatch):
    monkeypatch.setattr(link, "TIMEOUT", 60)
    monkeypatch.setattr(link, "_RESEND_SECONDS", 0.01)
    heard = await journal.connection.subscribe("deaf")
    asking = asyncio.ensure_future(journal.link.request("deaf", b"hello", insist=True))
    *_, third = [await heard.next_msg(60) for _ in range(3)]
    await third.respond(b"at last")
    assert (third.data, await asking) == (b"hello", b"at last")


@pytest.mark.parametrize("doubt", ["an election", "an old cluster", None])
async def test_where_a_replica_is_in_doubt_only_the_leader_is_read(journal, monkeypatch, doubt):
    sequences, consumers, pull = await write(journal, "game.a", 20), [], journal_module.pull
    monkeypatch.setattr(journal, "replicas", 3)
    monkeypatch.setattr(journal, "on_old_cluster", lambda: doubt == "an old cluster")
    monkeypatch.setattr(link, "_ELECTION_SECONDS", 600 if doubt == "an election" else 0)
    monkeypatch.setattr(
        journal_module, "pull", lambda *args, **named: consumers.append(1) or pull(*args, **named)
    )
    with pytest.raises(link.NoListener):
        await journal.link.request("nobody", b"")
    assert [entry.sequence for entry in await journal.read("game.a")] == sequences
    assert not consumers
    assert [entry.sequence async for entry in journal.scan(">")] == sequences
    assert len(consumers) == (0 if doubt else 1)


async def test_a_lost_write_does_not_take_a_rivals_for_its_own(nats_server):
    async with (
        wired(nats_server) as (wire, journal),
        open_journal(load_settings(nats_url=nats_server.url)) as rival,
    ):
        wire.marker = THE_WRITE
        wire.meanwhile = lambda: rival.append("game.a", b"theirs", after=0)
        with pytest.raises(Overtaken):
            await journal.append("game.a", b"mine", after=0)


async def test_a_write_that_cannot_be_settled_says_so(nats_server, monkeypatch):
    async with wired(nats_server) as (wire, journal):
        monkeypatch.setattr(api, "PATIENCE", 0.1)
        wire.marker, wire.meanwhile = ITS_ACK, lambda: asyncio.to_thread(nats_server.kill)
        assert (await refusal(journal.append("game.a", b"", after=0))).code == "outcome-unknown"


async def test_where_the_guard_leaks_the_first_write_wins(journal, monkeypatch):
    monkeypatch.setattr(Journal, "_guard", lambda self, after: {})
    monkeypatch.setattr(Journal, "_guard_leaks", lambda self: True)
    assert await journal.append("game.a", b"same", after=0) == 1
    assert await journal.append("game.a", b"same", after=1) == 2
    for after in (0, 1):
        with pytest.raises(Overtaken):
            await journal.append("game.a", b"same", after=after)
    assert await journal.append("game.a", b"next", after=3) == 4


async def test_an_old_cluster_is_never_made_to_refuse_a_new_subject(journal, monkeypatch):
    monkeypatch.setattr(Journal, "_guard_leaks", lambda self: True)
    sent = await journal.connection.subscribe("littletown.log.>")
    tries = [journal.append("game.a", b"same", after=0) for _ in range(5)]
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert [r for r in results if not isinstance(r, Overtaken)] == [1]
    assert (await sent.next_msg()).headers is None


async def test_a_write_refused_while_nats_is_away_is_never_sent_later(program, tmp_path):
    with NatsServer(tmp_path, program=program) as server:
        async with (
            open_journal(load_settings(nats_url=server.url), lasting=True) as journal,
            aclosing(journal.follow("game.*")) as feed,
        ):
            await write(journal, "game.a", 2)
            assert [(await anext(feed)).sequence for _ in range(2)] == [1, 2]
            waiting = asyncio.ensure_future(anext(feed))
            server.kill()
            await until(lambda: not journal.connection.is_connected)

            assert not await journal.healthy()
            calls = journal.append("game.a", b"refused", after=2), journal.read("game.a")
            errors = await asyncio.gather(*map(refusal, calls))
            assert [error.code for error in errors] == ["nats-down"] * 2

            server.start()
            await until(journal.healthy)
            assert await journal.append("game.a", b"later", after=2) == 3
            assert (await waiting).data == b"later"


async def test_a_command_stops_following_a_server_that_stays_away(nats_server, monkeypatch):
    monkeypatch.setattr(link, "_COMMAND_RECONNECTS", 1)
    async with open_journal(load_settings(nats_url=nats_server.url)) as journal:
        nats_server.kill()
        assert (await refusal(anext(journal.follow(">")))).code == "nats-down"


async def test_a_full_store_refuses_and_keeps_what_it_has(program, tmp_path):
    with NatsServer(tmp_path, program=program, jetstream="max_file_store: 1MB") as server:
        async with open_journal(load_settings(nats_url=server.url)) as journal:
            stored = 0
            with pytest.raises(Unreachable) as caught:
                while stored < 100:
                    stored = await journal.append("game.a", b"x" * 100_000, after=stored)
            assert caught.value.code == "store-full"
            assert len(await journal.read("game.a")) == stored > 5


async def test_a_cluster_loses_and_doubles_nothing_when_its_leader_dies(program, tmp_path, caplog):
    with NatsCluster(tmp_path, program=program) as cluster:
        await cluster.ready()
        async with (
            open_journal(load_settings(nats_url=cluster.url), lasting=True) as journal,
            aclosing(journal.follow("game.a")) as feed,
        ):
            assert journal.replicas == 3
            assert ("can lose acknowledged" in caplog.text) == (server_version(program) < (2, 10))
            tries = [journal.append("game.race", b"%d" % n, after=0) for n in range(20)]
            results = await asyncio.gather(*tries, return_exceptions=True)
            winners = [r for r in results if not isinstance(r, Overtaken)]
            assert winners == [(await journal.first("game.race")).sequence]

            sequences = await write(journal, "game.a", 20)
            followed = [(await anext(feed)).sequence for _ in range(10)]
            (await cluster.leader(journal)).kill()
            async with asyncio.timeout(120):
                while len(sequences) < 40:
                    try:
                        sequences += await write(journal, "game.a", 1, sequences[-1])
                    except Unreachable:
                        # On a busy machine an election can outlast a write's patience.
                        await until(journal.healthy)
                        sequences += [
                            e.sequence for e in await journal.read("game.a", after=sequences[-1])
                        ]
                followed += [(await anext(feed)).sequence for _ in range(30)]
            assert followed == sequences
            assert [entry.sequence for entry in await journal.read("game.a")] == sequences


def test_writes_to_a_connection_that_has_just_closed_are_stored_once(nats_server):
    """`serve` runs on uvloop, which raises on such a write where asyncio says nothing."""
    uvloop = pytest.importorskip("uvloop")

    async def write_on():
        async with open_journal(load_settings(nats_url=nats_server.url), lasting=True) as journal:

            async def after_turns(turns):
                for _ in range(turns):
                    await asyncio.sleep(0)
                return await journal.append(f"s{turns}", b"", after=0)

            journal.connection._transport._io_writer.transport.abort()
            # The client meets the closed connection as it sends this, before it has read of it.
            await journal.connection.publish("anything", b"")
            answers = await asyncio.gather(*map(after_turns, range(8)), return_exceptions=True)
            stored = await journal.subjects("*")
        for turns, answer in enumerate(answers):
            assert isinstance(answer, int | Unreachable), answer
            if isinstance(answer, int):
                assert stored[f"s{turns}"] == 1

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        runner.run(write_on())
