import asyncio
from contextlib import contextmanager

import pytest

from littletown.events.errors import Conflict, DamagedLog, Forbidden, NotFound, Unreachable
from littletown.services.audit import audit
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.store.directory import OPERATOR, Directory
from tests.games import random_log
from tests.services.tables import kinds, new_game, play


@contextmanager
def cut_off(journal, writes):
    append = journal.append

    async def failing(subject, *args, **options):
        nonlocal writes
        if subject.startswith("game.") and (writes := writes - 1) < 0:
            raise Unreachable("nats-down", "cut off")
        return await append(subject, *args, **options)

    journal.append = failing
    try:
        with pytest.raises(Unreachable):
            yield
    finally:
        del journal.append


async def add(journal, game, line):
    last = await journal.last(f"game.{game}")
    await journal.append(f"game.{game}", line, after=last.sequence)


async def listed(referee):
    return [row.game for row in (await Directory(referee.journal).page(reader=OPERATOR)).games]


async def test_an_import_that_was_cut_off_is_no_game_until_it_is_run_again(
    referee, another, journal
):
    log = random_log(moves=12)
    with cut_off(journal, 6):
        await referee.put(log)
    for look in (
        referee.load(log.id),
        another().store.find(log.id[:6]),
        referee.abort(log.id, "x"),
    ):
        with pytest.raises(NotFound):
            await look
    assert await listed(referee) == []
    with pytest.raises(Conflict, match="cut off"):
        await another().put(log.prefix(8))
    assert (await another().put(log)).lines == log.lines
    assert await listed(referee) == [log.id]


async def test_importing_again_changes_nothing_and_another_log_is_refused(referee, journal):
    log = random_log(moves=6)
    await referee.put(log)
    end = await journal.end()
    await referee.put(log)
    other = log.prefix(2)
    other.play("gather B2", 5)
    with pytest.raises(Conflict, match="differs from this one at record 2"):
        await referee.put(other)
    assert await journal.end() == end


async def test_a_fork_that_was_cut_off_is_completed_by_the_next(referee, another, journal):
    parent = await referee.put(random_log(moves=10))
    before = [await referee.fork(parent, 8) for _ in range(5)]
    with cut_off(journal, 4):
        await referee.fork(parent, 8)
    assert len(await listed(referee)) == 6
    fork = await another().fork(parent, 8)
    assert fork.id not in [each.id for each in before]
    assert len(await journal.subjects("game.*")) == len(await listed(referee)) == 7
    assert fork.lines[:-1] == parent.lines[:10]
    assert audit(fork).ok


async def test_a_store_takes_another_stores_fork_of_the_same_position(referee, tmp_path):
    parent = random_log(moves=4)
    ours = await referee.fork(parent, 3)
    async with open_referee(Settings(tmp_path)) as elsewhere:
        theirs = await elsewhere.fork(parent, 3)
    assert (await referee.put(theirs)).id == theirs.id != ours.id


async def test_racing_forks_are_games_of_their_own(referee, another):
    parent = await referee.put(random_log(moves=4))
    forks = await asyncio.gather(*(another().fork(parent, 3) for _ in range(5)))
    assert len({fork.id for fork in forks}) == 5
    assert all(kinds(fork).count("forked") == 1 for fork in forks)
    assert len((await another().load(parent.id)).records) == 6


async def test_a_stray_and_what_follows_it_are_skipped(referee, another, journal):
    game = await new_game(referee)
    rival = (await referee.load(game)).prefix(2)
    await referee.move(game, "gather B2", at=0)
    for move in ("gather C2", "end"):
        rival.play(move)
        await add(journal, game, rival.lines[-1])
    await add(journal, game, rival.lines[0])
    await referee.move(game, "end", at=1)
    log = await another().load(game)
    assert [record.body.move for record in log.records[2:]] == ["gather B2", "end"]
    assert audit(log).ok


async def test_a_damaged_record_stops_only_its_own_game(referee, another, journal):
    damaged, sound = await new_game(referee), await new_game(referee)
    await add(journal, damaged, b'{"not":"a record"}')
    for each in (referee, another()):
        with pytest.raises(DamagedLog, match=damaged):
            await each.move(damaged, "gather B2", at=0)
    assert (await referee.move(sound, "gather B2", at=0)).move == 1


async def test_a_game_left_without_its_deal_gets_it_from_the_next_referee(
    referee, another, journal
):
    with cut_off(journal, 1):
        await new_game(referee, id="a" * 12)
    assert kinds(await another().settle("a" * 12)) == ["created", "dealt"]


async def test_a_fork_stays_secret_until_its_ancestors_have_ended(referee):
    parent = await play(referee, await new_game(referee), 4)
    child = await referee.fork(parent, 4)
    # This one branches off before its parent did, so its own log never names the first game.
    grandchild = await referee.fork(child, 2)
    for log in (child, grandchild):
        await referee.abort(log.id, "enough")
        with pytest.raises(Forbidden, match="secret"):
            await referee.check_released(log)
        assert all(player.hidden_objectives for player in (await referee.view(log.id)).players)
    await referee.abort(parent.id, "enough")
    assert await referee.released(grandchild)
    assert not any(player.hidden_objectives for player in (await referee.view(child.id)).players)


async def test_mirrors_and_their_forks_stay_secret_until_all_have_ended(referee, another, journal):
    mirrors = ("a" * 12, "b" * 12)
    first = await referee.load(await new_game(referee, id=mirrors[0], mirrors=mirrors))
    fork = await referee.fork(first, 0)
    for log in (first, fork):
        await referee.abort(log.id, "enough")
    assert not await referee.released(first)
    await new_game(referee, id=mirrors[1], mirrors=mirrors)
    assert not await referee.released(fork)
    await another().abort(mirrors[1], "enough")
    assert await referee.released(first)
    assert await referee.released(fork)
    await add(journal, mirrors[1], b"damage")
    assert not await another().released(first)
