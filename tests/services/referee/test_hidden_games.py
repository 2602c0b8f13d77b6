import asyncio

import pytest

from littletown.events.errors import Forbidden
from littletown.services.files.exports import write_export
from littletown.services.files.games import only_game
from littletown.services.referee.imports import import_game
from littletown.services.store.game_chain import PUBLIC
from tests.games import random_log
from tests.services.tables import new_game, play


@pytest.fixture
async def announced(journal):
    """Gives the games of which anything was published since the last call."""
    listener = await journal.connection.subscribe(PUBLIC + "*")

    async def games():
        await journal.connection.publish(PUBLIC + "end")
        heard = set()
        while (game := (await listener.next_msg(30)).subject.removeprefix(PUBLIC)) != "end":
            heard.add(game)
        return heard

    return games


async def test_nothing_is_announced_of_a_private_game_or_its_forks(referee, announced):
    log = await play(referee, await new_game(referee, private=True), 2)
    await referee.abort(log.id, "enough")
    fork = await play(referee, (await referee.fork(log, 1)).id, 3)
    public = await play(referee, await new_game(referee), 1)
    assert await announced() == {public.id}
    assert [await referee.is_hidden(each) for each in (log, fork, public)] == [True, True, False]


async def test_a_fork_of_a_running_game_is_hidden_until_that_game_ends(referee, another, announced):
    parent = await play(referee, await new_game(referee), 2)
    child = await play(referee, (await referee.fork(parent, 2)).id, 3)
    grandchild = await play(another(), (await referee.fork(child, 1)).id, 2)
    assert await announced() == {parent.id}
    for log in (child, grandchild):
        assert await referee.is_hidden(log)
        with pytest.raises(Forbidden, match="secret"):
            await referee.check_deal_public(log)
    await another().abort(parent.id, "enough")
    for log in (child, grandchild):
        await play(referee, log.id, 5)
        assert not await referee.is_hidden(log)
        await referee.check_deal_public(log)
        assert not await referee.released(await referee.load(log.id))
    assert await announced() == {parent.id, child.id, grandchild.id}


async def test_a_fork_waits_for_its_parents_mirrors(referee):
    mirrors = ("a" * 12, "b" * 12)
    first = await referee.load(await new_game(referee, id=mirrors[0], mirrors=mirrors))
    await referee.abort(first.id, "enough")
    fork = await referee.fork(first, 0)
    assert [await referee.is_hidden(log) for log in (first, fork)] == [False, True]
    await referee.abort(await new_game(referee, id=mirrors[1], mirrors=mirrors), "enough")
    assert not await referee.is_hidden(fork)


async def test_a_fork_of_a_file_keeps_the_secrets_of_its_deal_as_a_game_does(referee):
    first = await referee.fork(random_log(moves=2), 2)
    second = await referee.fork(first, 1)
    assert [await referee.is_hidden(log) for log in (first, second)] == [False, True]
    with pytest.raises(Forbidden, match="secret"):
        await referee.check_deal_public(first)
    await referee.put(random_log(moves=2))
    assert await referee.is_hidden(first)


async def test_a_fork_is_hidden_even_if_its_own_parent_was_never_stored(referee):
    running = await play(referee, await new_game(referee), 2)
    assert await referee.is_hidden(await referee.fork(running.fork(2, "f" * 12), 1))


async def test_logs_that_name_each_other_as_parents_stay_hidden_and_can_be_played(referee):
    root, ids = random_log(moves=2), ("a" * 12, "b" * 12)
    for id, other in (ids, ids[::-1]):
        await referee.put(root.fork(2, other).fork(1, id))
    async with asyncio.timeout(30):
        logs = await asyncio.gather(*(play(referee, id, 4) for id in ids))
    assert [await referee.is_hidden(log) for log in logs] == [True, True]


async def test_an_imported_log_gives_no_player_a_seat(referee, another, tmp_path):
    ada = (await referee.players.create("Ada")).player.id
    path = tmp_path / "game.jsonl"
    path.write_bytes(write_export(random_log(moves=2).fork(1, "f" * 12, players={"Red": ada})))
    log = await import_game(referee, only_game(str(path)))
    assert log.table.players == {"Red": ada}
    assert await referee.seat_of(log.id, ada) is await another().seat_of(log.id, ada) is None
