"""Wall clocks that are wrong for long, and stores that can't keep a heartbeat."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.operations.doctor.records import check_recent
from littletown.services.referee import Referee, open_referee, steady_clock, timekeeper
from littletown.services.referee.outages import KEPT, joined
from littletown.services.runtime.settings import Settings
from littletown.services.server.jobs import running
from littletown.services.store import heartbeat
from littletown.services.store.broker import api
from littletown.services.store.directory import Directory
from tests.servers import NatsServer
from tests.services.store.broker.steps import refusal
from tests.services.tables import new_game, until

MINUTE, DAY = 60_000, 86_400_000


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(timekeeper, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(heartbeat, "_ANSWER_SECONDS", 0.1)


@pytest.fixture
def set_wall(monkeypatch):
    def set_ahead(ms):
        monkeypatch.setattr(steady_clock, "wall_clock", lambda: time.time_ns() // 10**6 + ms)

    return set_ahead


@asynccontextmanager
async def serving(journal):
    referee = Referee(journal, Key())
    async with running(referee):
        await referee.timekeeper.refresh()
        yield referee


def kinds(log):
    return [record.body.__struct_config__.tag for record in log.records[2:]]


def time_left(referee, log):
    return log.table.deadline - referee.now()


async def given_back(referee, game):
    async def has_outage():
        return "outage" in kinds(log := await referee.load(game)) and log

    return await until(has_outage)


async def test_a_sleep_or_a_lasting_correction_is_followed_at_no_cost(
    journal, set_wall, monkeypatch
):
    monkeypatch.setattr(timekeeper, "LASTING_SECONDS", 0.2)
    async with serving(journal) as one, serving(journal) as two:
        game = await new_game(one, clock=Clock(MINUTE))
        set_wall(DAY)
        await given_back(two, game)
        await two.move(game, "gather B2")
        log = await one.settle(game)
        assert "timed_out" not in kinds(log) and audit(log).ok
        assert 0 < time_left(one, log) <= MINUTE
        assert abs(log.table.time - steady_clock.wall_clock()) < MINUTE


async def test_a_wall_clock_that_is_set_back_stops_no_clock(journal, set_wall):
    async with serving(journal) as referee:
        game = await new_game(referee, clock=Clock(200))
        set_wall(-DAY)
        await asyncio.sleep(0.3)
        assert "timed_out" in kinds(await referee.settle(game))


async def test_a_lone_referee_that_starts_a_day_ahead_does_no_harm(journal, set_wall):
    async with serving(journal) as referee:
        game = await new_game(referee, clock=Clock(MINUTE))
    set_wall(DAY)
    async with serving(journal) as referee:
        set_wall(0)
        await referee.move(game, "gather B2")
    async with serving(journal) as referee:
        log = await referee.settle(game)
        assert "timed_out" not in kinds(log) and audit(log).ok
        left = time_left(referee, log)
        await asyncio.sleep(0.05)
        assert 0 < time_left(referee, log) < left <= MINUTE


async def test_a_command_in_an_outage_writes_nothing_unasked(journal, set_wall):
    async with serving(journal) as referee:
        served = await new_game(referee, clock=Clock(MINUTE))
    set_wall(10 * MINUTE)
    command = Referee(journal, Key())
    assert kinds(await command.settle(served)) == []
    local = await new_game(command, clock=Clock(MINUTE))

    set_wall(20 * MINUTE)
    command = Referee(journal, Key())
    await command.move(served, "gather B2")
    assert kinds(await command.settle(served)) == ["outage", "moved"]
    assert kinds(await command.settle(local))[0] == "timed_out"


@pytest.mark.parametrize("later", [10 * MINUTE, 2 * DAY])
async def test_a_heartbeat_that_is_dated_ahead_stops_no_later_game(journal, set_wall, later):
    served = await new_game(Referee(journal, Key()), clock=Clock(MINUTE))
    set_wall(DAY)
    keeper = timekeeper.Timekeeper(journal)
    keeper.serving = True
    await keeper.refresh()
    set_wall(0)
    assert [each.code for each in await check_recent(journal, [])] == ["clock-skew"]
    local = await new_game(Referee(journal, Key()), clock=Clock(MINUTE))

    set_wall(later)
    command = Referee(journal, Key())
    assert kinds(await command.settle(local))[0] == "timed_out"
    if later < DAY:
        assert kinds(await command.settle(served)) == []


async def test_a_clock_that_ran_out_before_the_outage_stays_run_out(journal, set_wall):
    referee = Referee(journal, Key())
    referee.timekeeper.serving = True
    await referee.timekeeper.refresh()
    game = await new_game(referee, clock=Clock(200))
    await asyncio.sleep(0.3)
    await referee.timekeeper.refresh()
    set_wall(DAY)
    async with serving(journal) as referee:
        assert kinds(await referee.settle(game))[0] == "timed_out"


async def test_an_account_with_two_streams_keeps_its_directory_and_its_time(tmp_path, set_wall):
    account = "accounts { A { jetstream {max_streams: 2}, users: [{user: a, password: b}] } }"
    with NatsServer(tmp_path, config=account) as server:
        settings = Settings(tmp_path, server.url.replace("//", "//a:b@"))
        async with open_referee(settings) as command:
            async with serving(command.journal) as referee:
                game = await new_game(referee, clock=Clock(MINUTE))
                await Directory(referee.journal).catch_up()
            assert await heartbeat.Heartbeats(command.journal).read() is None
            set_wall(DAY)
            async with serving(command.journal) as referee:
                assert kinds(await given_back(referee, game)) == ["outage"]


async def test_no_clock_runs_while_only_one_referee_knows_that_the_store_is_full(
    nats_server, tmp_path
):
    settings = Settings(tmp_path, nats_server.url)
    async with (
        open_referee(settings) as first,
        open_referee(settings) as second,
        serving(first.journal) as one,
        serving(second.journal) as two,
    ):
        game, link = await new_game(one, clock=Clock(2000)), one.journal.link
        jetstream = one.journal.connection.jetstream()
        info = await jetstream.stream_info("LITTLETOWN")

        async def limit(size):
            config = info.config.as_dict() | {"max_bytes": size}
            assert not (await api.ask(link, "STREAM.UPDATE.LITTLETOWN", config, api.Reply)).error

        await limit(info.state.bytes)
        assert (await refusal(one.move(game, "gather B2"))).code == "store-full"
        await asyncio.sleep(2.5)
        assert kinds(await two.settle(game)) == []
        await limit(-1)
        assert kinds(await given_back(two, game))[0] == "outage"


def test_old_outages_are_joined_and_not_forgotten():
    assert joined([(5, 9), (1, 2), (5, 8)]) == ((1, 2), (5, 9))
    many = joined((start, start + 1) for start in range(0, 400, 10))
    assert len(many) == KEPT
    assert (many[0], many[1], many[-1]) == ((0, 241), (250, 251), (390, 391))
