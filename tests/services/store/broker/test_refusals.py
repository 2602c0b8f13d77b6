"""Servers and accounts that refuse something, for a moment or for good."""

import asyncio

import pytest

from littletown.services.operations.doctor import examine
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import link, open_journal
from littletown.services.store.broker.program import server_version
from littletown.services.store.directory import Directory
from tests.games import random_log
from tests.servers import NatsServer, current_server, free_port
from tests.services.store.broker.steps import refusal, until, visit, write
from tests.services.store.broker.test_outside import certify


def account(folder, program, jetstream="enabled", limits=""):
    config = f"""accounts {{ A {{
        jetstream: {jetstream}
        users: [{{user: me, password: right}}]
        limits {{ {limits} }}
    }} }}"""
    server = NatsServer(folder, program=program, config=config)
    return server, load_settings(nats_url=server.url, nats_user="me", nats_password="right")


async def hears(journal, heard):
    if journal.connection.is_connected and not journal.link.over_limit:
        await journal.connection.publish("news", b"")
    return heard


async def test_a_password_that_is_wrong_for_a_moment(program, tmp_path, caplog):
    server, settings = account(tmp_path, program)
    with server:
        async with open_journal(settings, lasting=True) as journal:
            heard = []
            await journal.connection.listen("news", heard.append)
            server.reload("right", "wrong")
            await until(lambda: "refused the credentials" in caplog.text)
            error = await refusal(journal.append("game.a", b"", after=0))
            assert (error.code, "credentials" in str(error)) == ("nats-down", True)
            assert not await journal.healthy()
            server.reload("wrong", "right")
            await until(journal.healthy)
            await until(lambda: hears(journal, heard))
            assert await journal.append("game.a", b"", after=0) == 1
    assert caplog.text.count("refused the credentials") == 1


async def test_a_refused_subscription_is_made_once_it_fits(program, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(link, "_RESUBSCRIBE_SECONDS", 0.3)
    server, settings = account(tmp_path, program, limits="max_subscriptions: 2")
    with server:
        async with open_journal(settings, lasting=True) as journal:
            heard = []
            other = await journal.connection.listen("other", heard.append)
            await journal.connection.listen("news", heard.append)
            await until(lambda: journal.link.over_limit)
            assert "maximum subscriptions" in str(await refusal(journal.check()))
            assert "maximum subscriptions" in caplog.text
            await other.unsubscribe()
            await until(lambda: hears(journal, heard))
            await until(journal.healthy)


async def test_an_accounts_limit_on_payload(program, tmp_path, caplog):
    server, settings = account(tmp_path, program, limits="max_payload: 4096")
    with server:
        async with open_journal(settings, lasting=True) as journal:
            error = await refusal(journal.append("game.a", b"x" * 5000, after=0))
            assert (error.code, "allows 4,096" in str(error)) == ("too-large", True)
            # The client doesn't count headers, so this one reaches the server.
            await journal.connection.publish("news", b"x" * 4096, headers={"One": "more"})
            await until(lambda: "maximum payload" in caplog.text)
            await until(journal.healthy)
            assert await journal.append("game.a", b"", after=0) == 1


@pytest.mark.parametrize(
    ("limits", "named"),
    [
        ("max_ack_pending: 5", None),
        ("max_bytes_required: true", None),
        ("max_bytes_required: true, max_file: 10MB, disk_max_stream_bytes: 5MB", None),
        ("max_streams: 1", "max_streams"),
    ],
)
async def test_games_are_listed_within_an_accounts_limits(program, tmp_path, limits, named):
    server, settings = account(tmp_path, program, jetstream=f"{{ {limits} }}")
    with server:
        async with open_referee(settings) as referee:
            directory = Directory(referee.journal)
            for seed in (1, 2):
                await referee.put(random_log(seed=seed, moves=8))
                assert len((await directory.page()).games) == seed
        problems = [each.text async for each in examine(settings) if each.level == "problem"]
    assert [named in text for text in problems] == ([True] if named else [])


async def test_a_server_that_wants_tls_first(program, tmp_path):
    if server_version(program) < (2, 10, 4):
        pytest.skip("this server can't")
    cert, _ = certify(tmp_path)
    tls = 'tls {cert_file: "cert.pem", key_file: "key.pem", handshake_first: true}'
    with NatsServer(tmp_path, program=program, config=tls) as server:
        assert await visit(server.url, nats_ca=cert, nats_tls_first=True) == 1
        assert (await refusal(visit(server.url, nats_tls_first="1"))).code == "nats-tls"


async def test_a_domain_beyond_a_leaf_node(program, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    listen, remote = f'listen: "{address}"', f'remotes: [{{url: "nats://{address}"}}]'
    hub = NatsServer(
        tmp_path / "hub", program=program, jetstream="domain: hub", config=f"leafnodes {{{listen}}}"
    )
    leaf = NatsServer(
        tmp_path / "leaf", program=program, jetstream=None, config=f"leafnodes {{{remote}}}"
    )
    with hub, leaf:
        settings = load_settings(nats_url=leaf.url, nats_domain="hub")

        async def linked():
            (result,) = await asyncio.gather(
                visit(leaf.url, nats_domain="hub"), return_exceptions=True
            )
            return result == 1

        await until(linked)
        async with open_referee(settings) as referee:
            await write(referee.journal, "many", 30)
            assert len(await referee.journal.read("many")) == 30
            await referee.put(random_log(moves=3))
            assert len((await Directory(referee.journal).page()).games) == 1
        assert (await refusal(visit(leaf.url, nats_domain="other"))).code == "no-jetstream"


@pytest.mark.parametrize("setting", [{"nats_domain": "a.>"}, {"nats_tls_first": "perhaps"}])
async def test_a_setting_that_means_nothing(setting):
    assert (await refusal(visit(**setting))).code == "bad-setting"


async def test_an_older_server_and_a_newer_store(settings, tmp_path, monkeypatch, caplog):
    if not (current := current_server()):
        pytest.skip("TEST_NATS_SERVER names no second nats-server")

    def claim(version):
        script = tmp_path / "server"
        script.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && exec echo nats-server: v{version}\n'
            f'exec "{current}" "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("LITTLETOWN_NATS_SERVER", str(script))

    monkeypatch.setenv("LITTLETOWN_NATS_SERVER", str(current))
    await visit()
    (settings.data_dir / "nats/version").unlink()
    claim("2.10.0")
    assert await visit() == 2
    assert "and this is 2.10.0" in caplog.text
    claim("2.9.10")
    assert "would damage them" in str(await refusal(visit()))
