from contextlib import suppress

import pytest
from msgspec.structs import replace

from littletown.events.errors import Unreachable
from littletown.services.audit.keys import Key, key_file, load_key
from littletown.services.operations.doctor import examine
from littletown.services.operations.doctor.machine import check_privacy
from littletown.services.operations.doctor.servers import check_servers, gap_findings
from littletown.services.referee import Referee
from littletown.services.referee.referee import wall_clock
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal
from littletown.services.store.broker.condition import Condition
from tests.commands import run
from tests.games import random_log
from tests.servers import NatsCluster, current_server, free_port
from tests.services.store.broker.steps import until, write

SOUND = Condition((2, 12, 0), 4 * 2**20, True, 3, [], [], 10, 0, 5000, None)


def troubles(findings):
    return {each.code: each.level for each in findings if each.level != "ok"}


async def visit(settings, **options):
    """Without what depends on this machine: the age of its server, and the room on its disk."""
    found = troubles([each async for each in examine(settings, **options)])
    return {code: level for code, level in found.items() if code not in ("old-nats", "little-room")}


async def test_a_new_set_up_is_sound_and_is_left_as_it_was(settings, journal):
    assert await visit(settings, games=True) == {}
    assert await journal.end() == 0
    assert not key_file(settings.data_dir).exists()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, {}),
        ({"version": (2, 9, 25)}, {"old-cluster": "problem"}),
        ({"version": (2, 9, 25), "clustered": False, "replicas": 1}, {"old-nats": "warning"}),
        ({"version": (2, 10, 21)}, {"bad-nats": "problem"}),
        ({"version": (2, 10, 23)}, {}),
        ({"max_payload": 2**20}, {"small-payload": "warning"}),
        ({"behind": ["n1"]}, {"replica-behind": "warning"}),
        ({"behind": ["n1"], "absent": ["n1"]}, {"replica-away": "problem"}),
        ({"replicas": 1}, {"few-replicas": "warning"}),
        ({"fullness": 0.85}, {"store-nearly-full": "warning"}),
        ({"fullness": 1.0}, {"store-full": "problem"}),
        ({"lost": 1}, {"entries-lost": "problem"}),
    ],
)
def test_what_is_wrong_with_a_server(change, expected):
    assert troubles(check_servers(replace(SOUND, **change))) == expected


@pytest.mark.parametrize(
    ("gaps", "lost", "expected"),
    [
        ({"n0": 0, "n1": 0, "n2": 0}, 0, {}),
        ({"n0": 0, "n1": 1, "n2": 0}, 0, {"replica-gap": "problem"}),
        ({"n0": 5, "n1": 5, "n2": 3}, 5, {}),
        ({"n0": 5, "n1": 0, "n2": 0}, 5, {"replica-gap": "problem"}),
        ({"n0": 5, "n1": 5, "behind": 0}, 5, {}),
        ({"n0": 0, "n1": 0}, 0, {"replica-unchecked": "warning"}),
    ],
)
def test_a_gap_is_a_replicas_own_if_another_has_surely_lost_less(gaps, lost, expected):
    condition = replace(SOUND, lost=lost, behind=["behind"])
    assert troubles(gap_findings(gaps, condition, written=2)) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("nats://t@127.0.0.1", set()),
        ("tls://t@nats.example", set()),
        ("nats://t@nats.example", {"no-tls"}),
        ("nats://localhost", {"no-login"}),
    ],
)
def test_what_is_wrong_with_a_url(url, expected):
    assert set(troubles(check_privacy(load_settings(nats_url=url)))) == expected


async def test_a_key_that_is_open_or_broken(settings, journal):
    load_key(settings.data_dir)
    key_file(settings.data_dir).chmod(0o644)
    assert await visit(settings) == {"open-key": "warning"}
    key_file(settings.data_dir).write_text("no key")
    assert await visit(settings) == {"bad-key": "problem"}


async def test_a_referee_with_another_key_and_a_fast_clock(settings, journal):
    other = Referee(journal, Key(), lambda: wall_clock() + 3_600_000)
    log = await other.put(random_log(moves=0))
    assert await visit(settings, games=True) == {}
    await other.move(log.id, "gather C2")
    assert await visit(settings) == {"key-missing": "warning", "clock-skew": "warning"}
    load_key(settings.data_dir)
    assert await visit(settings) == {"other-key": "warning", "clock-skew": "warning"}


async def test_a_cluster_with_a_server_down(tmp_path):
    with NatsCluster(tmp_path, config="max_payload: 4MB") as cluster:
        await cluster.ready()
        settings = load_settings(nats_url=cluster.url)
        async with open_journal(settings) as journal:
            leader = await cluster.leader(journal)
        next(server for server in cluster.servers if server is not leader).stop()

        async def noticed():
            found = await visit(settings)
            return found.get("replica-away") == found.get("server-away") == "problem"

        await until(noticed)


async def test_a_replica_that_has_missed_many_writes_is_behind(tmp_path):
    with NatsCluster(tmp_path, program=current_server()) as cluster:
        await cluster.ready()
        async with open_journal(load_settings(nats_url=cluster.url)) as journal:
            leader = await cluster.leader(journal)
        follower = next(server for server in cluster.servers if server is not leader)
        async with open_journal(load_settings(nats_url=leader.url)) as journal:

            async def behind(*names):
                # The paused server may have led the cluster itself, which then holds an election.
                with suppress(Unreachable):
                    return (await journal.condition()).behind == list(names)

            follower.pause()
            await write(journal, "game.a", 150)
            await until(lambda: behind(follower.folder.name))
            follower.resume()
            await until(behind)


async def test_without_a_stream_the_servers_that_are_gone_are_named(nats_server, monkeypatch):
    def no_quorum(_):
        raise Unreachable("nats-down", "the stream doesn't answer")

    monkeypatch.setattr("littletown.services.operations.doctor.checklist.open_journal", no_quorum)
    gone = f"127.0.0.1:{free_port()}"
    settings = load_settings(nats_url=f"nats://hunter2@{gone},{nats_server.url}")
    found = [each.text async for each in examine(settings) if each.level == "unreachable"]
    assert found == ["the stream doesn't answer", f"nats://{gone} takes no connection"]


def test_the_command_names_the_cause_and_exits_by_it(tmp_path):
    (tmp_path / "file").touch()
    assert "no folder" in run("doctor", "--data-dir", tmp_path / "file/data", code=1).stdout
    said = run("doctor", "--nats", f"nats://ann:hunter2@127.0.0.1:{free_port()}", code=3).stdout
    assert "nothing is listening" in said
    assert "hunter2" not in said
