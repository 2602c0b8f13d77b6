from random import Random

import pytest

from littletown.events.errors import InvalidInput
from littletown.services.store.directory import OPERATOR, Reader
from tests.games import random_log
from tests.services.store.directory.rows import ids, rebuilt, seated_game
from tests.services.tables import new_game

ADA = "a" * 12


async def test_a_private_game_is_listed_for_the_operator_and_its_own_seats(referee, directory):
    first = await new_game(referee, ["Ann", "Bob"])
    private = await seated_game(referee, private=True, players={"Red": ADA})
    last = await new_game(referee, ["Ann", "Bob"])
    for reader in (OPERATOR, Reader(player=ADA), Reader(game=private)):
        assert await ids(directory, 1, reader=reader) == [last, private, first]
    for reader in (Reader(), Reader(player="b" * 12), Reader(game=first)):
        assert await ids(directory, 1, reader=reader) == [last, first]
        for filters in ({"q": "ed"}, {"player": ADA}, {"player": "Blue"}):
            assert await ids(directory, reader=reader, **filters) == []
        with pytest.raises(InvalidInput, match="is not the `next` of any page"):
            await directory.page(after=private, reader=reader)


@pytest.mark.parametrize("seed", range(4))
async def test_the_list_hides_just_what_the_referee_does(referee, directory, seed):
    chance, mirrors = Random(seed), ("1" * 12, "2" * 12)
    games = [await new_game(referee, private=private) for private in (False, False, True)]
    games.append(await new_game(referee, id=mirrors[0], mirrors=mirrors))
    # The parent of this one is not in the store.
    games.append((await referee.put(random_log(seed, moves=2).fork(1, "f" * 12))).id)
    for step in range(24):
        log = await referee.load(chance.choice(games))
        if step == 12:
            games.append(await new_game(referee, id=mirrors[1], mirrors=mirrors))
        elif log.table.status == "finished" or chance.random() < 0.5:
            games.append((await referee.fork(log, 0)).id)
        else:
            await referee.abort(log.id, "enough")
        shown = [id for id in games if not await referee.is_hidden(await referee.load(id))]
        assert await ids(directory) == shown[::-1]
    assert await ids(await rebuilt(referee.journal)) == shown[::-1]


async def test_a_fork_of_a_damaged_game_is_hidden(referee, directory, journal):
    game = await new_game(referee)
    fork = await referee.fork(await referee.load(game), 0)
    last = await journal.last(f"game.{game}")
    await journal.append(f"game.{game}", b"\xff", after=last.sequence)
    assert (await ids(directory), await ids(directory, reader=OPERATOR)) == ([], [fork.id])
