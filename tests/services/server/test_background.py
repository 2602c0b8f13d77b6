import asyncio
import json
from contextlib import aclosing, nullcontext

import pytest

from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.client.wire import TooFast, Unauthorized
from littletown.services.referee import Players, Referee, Seats
from littletown.services.server import feeds, quotas, sweeper
from littletown.services.server.access import Access, OperatorToken
from littletown.services.server.jobs import running
from littletown.services.server.limits import Limits
from littletown.services.server.watch import Watch
from tests.games import random_log
from tests.services.tables import Time, kinds, new_game, play, until


@pytest.fixture
def referee(journal):
    """One that only writes, as a command does. Its `load` never fires a clock."""
    return Referee(journal, Key())


async def sealed(referee, game):
    async def is_sealed():
        return (await referee.load(game)).table.sealed

    await until(is_sealed)
    return await referee.load(game)


async def test_clocks_run_out_unasked_and_once_with_two_referees(referee, journal):
    before = await new_game(referee, clock=Clock(100))
    async with running(Referee(journal, Key())), running(Referee(journal, Key())):
        since = await new_game(referee, clock=Clock(0, 10))
        for game in (before, since):
            log = await sealed(referee, game)
            assert audit(log).ok
            assert len(await journal.read(f"game.{game}")) == len(log.records)
            assert {record.actor for record in log.records[1:]} == {"referee"}


async def test_a_deadline_that_a_move_brought_nearer_is_kept(journal):
    time = Time()
    referee = Referee(journal, Key(), time)
    game = await new_game(referee, clock=Clock(100_000))
    time.now += 99_000
    await referee.moves(game, ["gather B2", "end"])
    async with running(Referee(journal, Key(), time)) as service:
        await until(lambda: asyncio.sleep(0, service.referee.store.cached))
        await asyncio.sleep(0.2)
        await referee.moves(game, ["gather C2", "end"])
        time.now += 1000

        async def timed_out():
            return "timed_out" in kinds(await referee.load(game))

        await until(timed_out)


async def test_a_check_in_runs_out_with_nobody_asking(referee, journal):
    early = await new_game(referee, check_in=100)
    async with running(Referee(journal, Key())):
        # A note that looks like a record's kind must not hide the deadline.
        late = await new_game(referee, check_in=100, metadata={"kind": "moved"})
        for game in (early, late):
            assert (await sealed(referee, game)).table.aborted == "nobody checked in"


async def test_a_paused_clock_runs_out_only_after_it_is_resumed(referee, journal):
    referee.now = time = Time()
    async with running(Referee(journal, Key(), time)) as service:
        game = await new_game(referee, clock=Clock(1000))
        await referee.pause(game)
        await referee.add_time(game, "Red", 1000)
        time.now += 60_000
        await service.referee.settle(game)
        await referee.resume(game)

        async def ticking():
            time.now += 200
            return "timed_out" in kinds(log := await referee.load(game)) and log

        log = await until(ticking)
    assert kinds(log)[2:6] == ["paused", "time_added", "resumed", "timed_out"]
    assert log.records[5].time - log.records[4].time >= 2000


async def test_a_seal_that_its_writer_never_wrote_is_written(referee, journal, monkeypatch):
    monkeypatch.setattr(sweeper, "_GRACE_MS", 10)
    whole = random_log()
    async with running(Referee(journal, Key())):
        await referee.store.put(whole.prefix(len(whole.lines) - 1))
        assert (await sealed(referee, whole.id)).table.sealed.signature


async def read_all(frames):
    text = b"".join([chunk async for chunk in frames]).decode()
    return [json.loads(line[5:])["seq"] for line in text.split("\n") if line.startswith("data:")]


async def test_a_stalled_reader_delays_nobody_and_misses_nothing(referee, journal):
    async with running(Referee(journal, Key())) as service:
        game = await new_game(referee)
        log = await service.referee.load(game)
        stalled = service.feeds.read(log, -1)
        await anext(stalled)
        quick = asyncio.gather(*(read_all(service.feeds.read(log, n)) for n in (-1, 0, 1)))
        length = len((await play(referee, game)).records)
        assert await quick == [list(range(n, length)) for n in (0, 1, 2)]
        first = await anext(stalled)
        assert first.count(b"data:") == 64
        assert await read_all(stalled) == list(range(64, length))
        assert not service.feeds._channels


async def test_a_quiet_feed_is_kept_alive_and_finds_what_it_was_not_told(referee, monkeypatch):
    monkeypatch.setattr(feeds, "KEEP_ALIVE_SECONDS", 0.05)
    untold = feeds.Feeds(Referee(referee.journal, Key()), Watch(referee.journal, 0))
    game = await new_game(referee)
    async with aclosing(untold.read((await referee.load(game)).prefix(2), 1)) as frames:
        assert [await anext(frames) for _ in range(2)][1] == feeds.KEEP_ALIVE
        await referee.abort(game, "enough")
        assert await read_all(frames) == [2, 3]


async def test_one_of_racing_referees_makes_the_operator_token(journal):
    made = await asyncio.gather(*(OperatorToken(journal).make() for _ in range(4)))
    [token] = filter(None, made)
    async with running(Referee(journal, Key())) as service:
        assert (await service.access.admit(token, "here")).operator
    assert token[9:].encode() not in (await journal.last("operator")).data


async def test_guessing_at_tokens_locks_no_seat_out(referee, journal):
    game = await new_game(referee)
    async with running(Referee(journal, Key()), Limits(rate=1)) as service:
        token = (await service.seats.issue(game, ["Red"]))["Red"]
        guesses = (service.access.admit(f"{game}-{n}", "here") for n in range(200))
        refusals = await asyncio.gather(*guesses, return_exceptions=True)
        assert {each.code for each in refusals} == {"bad-token", "too-fast"}
        service.seats.forget(game)
        assert (await service.access.admit(token, "here")).name == "Red"


@pytest.mark.parametrize(("token", "slowed"), [("short", True), ("far-too-long-to-guess", False)])
async def test_guessing_at_a_short_operator_token_is_slowed(token, slowed):
    access = Access(Seats(None), Players(None), quotas.Quotas(Limits(), lambda: 0.0), token)
    for number in range(quotas.FREE_GUESSES):
        assert (await access.admit(token, "here")).operator
        with pytest.raises(Unauthorized):
            await access.admit(f"guess-{number}", "here")
    with pytest.raises(TooFast) if slowed else nullcontext():
        assert (await access.admit(token, "here")).operator
    assert (await access.admit(token, "elsewhere")).operator


def test_each_caller_has_an_allowance_that_comes_back():
    now = 0.0
    allowed = quotas.Quotas(Limits(rate=2, forks=1), lambda: now)
    for _ in range(2 * quotas.BURST_SECONDS):
        allowed.charge("one")
    with pytest.raises(TooFast, match="2 requests a second"):
        allowed.charge("one")
    allowed.charge("two")
    allowed.charge_fork("one")
    now = 0.5
    allowed.charge("one")
    with pytest.raises(TooFast) as refusal:
        allowed.charge_fork("one")
    assert refusal.value.seconds == 60
