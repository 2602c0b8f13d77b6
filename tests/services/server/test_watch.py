"""What a referee hears of the records that others write, and what it does about them."""

import asyncio
from contextlib import aclosing, asynccontextmanager

import pytest

from littletown.events.canonical import digest
from littletown.events.records import Clock
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee, Seats
from littletown.services.runtime.tasks import stop_all
from littletown.services.server import house_bots, sweeper
from littletown.services.server.jobs import running
from littletown.services.server.watch import Watch
from littletown.services.store.broker import Entry, open_journal
from littletown.services.store.broker.cursor import Sieve
from littletown.services.store.chain import wall_clock
from littletown.services.store.game_chain import milestone
from tests.games import random_log
from tests.services.server.test_background import sealed
from tests.services.tables import new_game, play, until


@pytest.fixture
async def elsewhere(settings):
    """A writer with a connection of its own, which does nothing that it isn't asked to."""
    async with open_journal(settings) as journal:
        yield Referee(journal, Key())


@asynccontextmanager
async def hearing(journal):
    watch, heard = Watch(journal, await journal.end()), []
    task = asyncio.create_task(watch.run())
    with watch.listening(heard.append):
        yield watch, heard
    await stop_all([task])


@asynccontextmanager
async def started(journal, elsewhere):
    """A referee that has looked through the games that it found. It has read one."""
    found = await new_game(elsewhere, clock=Clock(1))
    # With the time given it sees no outage, after which it would read every game with a clock.
    async with running(Referee(journal, Key(), wall_clock)) as service:
        await sealed(elsewhere, found)
        yield service


async def caught_up(watch, journal):
    """Waits until the watch has been past all that is stored."""
    end = await journal.append_unguarded("probe", b"")
    await until(lambda: asyncio.sleep(0, watch._after >= end))


async def test_only_the_ordinary_moves_of_unfollowed_games_go_unheard(journal, elsewhere):
    async with hearing(journal) as (watch, heard):
        followed, other = await new_game(elsewhere), await new_game(elsewhere)
        with watch.following(followed):
            with watch.following(followed):
                pass
            await play(elsewhere, followed)
            await play(elsewhere, other)
            cut_short = random_log().prefix(6)
            await elsewhere.store.put(cut_short)
            await caught_up(watch, journal)

    for game, wanted in [(followed, bool), (other, milestone), (cut_short.id, milestone)]:
        expected = list(filter(wanted, await journal.read(f"game.{game}")))
        assert [each for each in heard if each.subject == f"game.{game}"] == expected


async def test_a_move_that_goes_unheard_is_marked(journal, elsewhere):
    async with hearing(journal) as (watch, heard):
        game = await new_game(elsewhere)
        await elsewhere.moves(game, ["gather B2", "end"])
        await caught_up(watch, journal)

    last = (await elsewhere.load(game)).lines[-1]
    assert last not in [entry.data for entry in heard]
    journal.losses.marks.save()
    marks = [mark for mark in journal.losses.marks.newest() if mark.subject == f"game.{game}"]
    assert [(mark.seq, mark.hash) for mark in marks] == [(3, digest(last))]


async def test_an_entry_that_is_dropped_among_skipped_ones_still_comes(journal, monkeypatch):
    listen, dropped = journal.connection.listen, []

    def lossy(subject, receive):
        return listen(subject, lambda each: (dropped.append if each.data else receive)(each))

    monkeypatch.setattr(journal.connection, "listen", lossy)
    for data in (b"", b"wanted", b"", b""):
        await journal.append_unguarded("game.a", data)
    sieve = Sieve(lambda _, message: not message.data, lambda: asyncio.sleep(0))
    async with aclosing(journal.follow("game.a", sieve=sieve)) as entries, asyncio.timeout(30):
        while (await anext(entries)).data != b"wanted":
            pass
    assert dropped


async def test_a_game_with_time_on_its_clocks_is_not_read(journal, elsewhere, monkeypatch):
    monkeypatch.setattr(sweeper, "_GRACE_MS", 600_000)
    async with started(journal, elsewhere) as service:
        for clock in (None, Clock(600_000)):
            await new_game(elsewhere, clock=clock)
        await sealed(elsewhere, await new_game(elsewhere, clock=Clock(100)))
        assert service.referee.store.cached == 2


async def against_a_bot(referee):
    game = "b07b07b07b07"
    await Seats(referee.journal).seat_bots(game, {"Blue": "random"})
    return await new_game(referee, id=game)


async def red_is_to_move_again(referee, game):
    async def answered():
        table = (await referee.load(game)).table
        return table.moves > 2 and table.state.player.name == "Red"

    await until(answered)


async def test_a_bot_answers_the_move_of_a_writer_that_is_gone(journal, elsewhere, monkeypatch):
    monkeypatch.setattr(house_bots, "_GRACE_SECONDS", 0.01)
    async with running(Referee(journal, Key())) as service:
        game = await against_a_bot(elsewhere)
        await until(lambda: asyncio.sleep(0, service.referee.store.cached))
        await elsewhere.moves(game, ["gather B2", "end"])
        await red_is_to_move_again(elsewhere, game)


async def test_only_the_referee_that_took_a_move_plays_the_bot(journal, elsewhere, monkeypatch):
    monkeypatch.setattr(house_bots, "_GRACE_SECONDS", 600)
    monkeypatch.setattr(sweeper, "_GRACE_MS", 600_000)
    async with started(journal, elsewhere) as idle:
        async with running(elsewhere):
            game = await against_a_bot(elsewhere)
            await elsewhere.moves(game, ["gather B2", "end"])
            await red_is_to_move_again(elsewhere, game)
            await caught_up(idle.watch, journal)
        assert idle.referee.store.cached == 1


async def test_a_bot_answers_at_once_where_a_move_is_heard_before_its_answer(
    journal, elsewhere, monkeypatch
):
    """As it always is on a 2.9 cluster, where each write is read back."""
    monkeypatch.setattr(house_bots, "_GRACE_SECONDS", 600)
    append = journal._append

    async def answered_late(*given):
        sequence = await append(*given)
        await until(lambda: asyncio.sleep(0, service.watch._after >= sequence))
        await asyncio.sleep(0)
        return sequence

    async with started(journal, elsewhere) as service:
        monkeypatch.setattr(journal, "_append", answered_late)
        game = await against_a_bot(service.referee)
        for move in ("gather B2", "end"):
            await service.referee.moves(game, [move])
        await red_is_to_move_again(elsewhere, game)


def test_a_record_shows_whether_a_person_is_to_move():
    log, told = random_log(), 0
    for count, line in enumerate(log.lines[2:], 3):
        table, entry = log.prefix(count).table, Entry(f"game.{log.id}", count, line, {})
        for seat, player in enumerate(table.state.players):
            is_their_turn = table.status == "playing" and table.state.seat == seat
            assert house_bots._leaves_it_to({seat: player.name}, entry) == is_their_turn
            told += is_their_turn
    assert told > 20
