import asyncio

import pytest

from littletown.events.errors import InvalidInput, Unreachable
from littletown.events.records import Clock
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.store.directory import Lobby, index
from tests.games import random_log
from tests.services.tables import new_game, play


@pytest.fixture
def referee(journal):
    return Referee(journal, Key())


def another(referee):
    return Lobby(Referee(referee.journal, Key()))


async def ids(lobby, limit=50, **filters):
    found, after = [], None
    while True:
        page = await lobby.page(limit=limit, after=after, **filters)
        assert len(page.games) == limit or page.next is None
        found += [row.game for row in page.games]
        if (after := page.next) is None:
            return found


async def test_games_are_listed_at_once_by_status_and_player(referee):
    lobby = another(referee)
    waiting = await new_game(referee, ["Zoë", "a.b *>"], waits=True)
    playing = await new_game(referee, ["Zoë", "Blue"], clock=Clock(10**6))
    finished = await new_game(referee)
    assert await ids(lobby, status="playing") == [finished, playing]
    log = await play(referee, finished)
    await referee.move(playing, "gather B2")

    rows = (await lobby.page()).games
    assert [(row.game, row.status, row.move) for row in rows] == [
        (finished, "finished", log.table.moves),
        (playing, "playing", 1),
        (waiting, "waiting", 0),
    ]
    assert rows[0].winners == (await referee.view(finished)).winners != []
    assert await ids(lobby, player="ZOË") == [playing, waiting]
    assert await ids(lobby, player="a.b *>") == [waiting]
    assert await ids(lobby, player="*") == []
    assert await ids(lobby, player="Blue", status="finished") == [finished]
    assert await ids(lobby, player="Blue", status="playing") == [playing]
    assert [game async for game in lobby.unfinished()] == [waiting, playing]
    assert [game async for game in lobby.unfinished(timed=True)] == [playing]


async def test_pages_cross_the_branches_of_the_index(referee, monkeypatch):
    monkeypatch.setattr(index, "_LEVELS", 9)
    games = [await new_game(referee, ["Red", f"P{n % 7}"]) for n in range(30)]
    await referee.put(random_log(moves=None))
    await referee.put(random_log(1, moves=None))
    games += [await new_game(referee, ["Red", "P0"])]
    lobby = another(referee)
    assert await ids(lobby, 4, status="playing") == games[::-1]
    assert await ids(lobby, 2, player="P0") == [games[30], *games[28::-7]]
    first = await lobby.page(limit=3)
    await new_game(referee)
    assert (await lobby.page(limit=1, after=first.next)).games[0].game == games[29]


async def test_racing_referees_come_to_what_a_rebuild_does(referee):
    lobbies, playing = [another(referee) for _ in range(3)], True

    async def feed(lobby):
        while playing:
            await lobby.catch_up(thorough=False)

    async def table(number):
        game = await new_game(referee, waits=True)
        for name in ["Red", "Blue"][: number % 4]:
            await referee.join(game, name)
        if number % 4 == 3:
            await referee.fork(await play(referee, game, 5), 3)
            await referee.resign(game, "Red")

    feeding = asyncio.gather(*map(feed, lobbies))
    await asyncio.gather(*map(table, range(12)))
    playing = False
    await feeding
    grown = await lobbies[0].dump()
    assert sum(key.startswith("status.") for key in grown) == 15
    assert await another(referee).rebuild() == 15
    assert await lobbies[1].dump() == grown
    consumers = await referee.journal.connection.jetstream().consumers_info("LITTLETOWN")
    assert [(each.name[:6], each.num_pending) for each in consumers] == [("lobby-", 0)]


async def test_a_listing_that_a_rebuild_overtakes_is_whole(referee, monkeypatch):
    games = [await new_game(referee) for _ in range(3)]
    lobby = another(referee)
    newest = lobby._index.newest
    for remade in (False, True):

        async def overtaken(*where, remade=remade):
            monkeypatch.setattr(lobby._index, "newest", newest)
            await lobby._index.drop()
            if remade:
                await lobby._index.edition()
            async for found in newest(*where):
                yield found

        monkeypatch.setattr(lobby._index, "newest", overtaken)
        assert await ids(lobby) == games[::-1]


async def test_what_a_dead_referee_had_in_hand_is_not_lost(referee, monkeypatch):
    dying = another(referee)

    async def die(_):
        raise Unreachable("nats-down", "gone")

    monkeypatch.setattr(dying, "_take", die)
    first = await new_game(referee)
    with pytest.raises(Unreachable):
        await dying.catch_up()
    second = await new_game(referee)
    # Acknowledging the second game covers the first too, so that one must be taken in with it.
    await another(referee).catch_up(thorough=False)
    third = await new_game(referee)
    with pytest.raises(Unreachable):
        await dying.catch_up()
    assert await ids(another(referee)) == [third, second, first]


async def test_redelivery_changes_nothing(referee):
    lobby, stream = another(referee), referee.journal.connection.jetstream()
    await referee.abort(await new_game(referee), "enough")
    await new_game(referee)
    before = await lobby.dump()
    [consumer] = await stream.consumers_info("LITTLETOWN")
    await stream.delete_consumer("LITTLETOWN", consumer.name)
    assert await lobby.dump() == before != {}


@pytest.mark.parametrize("earlier", ["waiting", "playing"])
@pytest.mark.parametrize("filtered", [False, True])
async def test_a_removed_key_that_comes_back_misleads_nobody_and_goes(referee, earlier, filtered):
    lobby, game = another(referee), await new_game(referee)
    await referee.abort(game, "enough")
    before = await lobby.dump()
    [key] = [key for key in before if key.startswith("status.")]
    await lobby._index.put(key.replace("finished", earlier))
    assert await lobby.dump() != before
    assert await ids(lobby, status=earlier if filtered else None) == ([] if filtered else [game])
    assert await lobby.dump() == before


async def test_a_damaged_game_is_left_out(referee, journal):
    lobby = another(referee)
    damaged, sound = await new_game(referee), await new_game(referee)
    assert await ids(lobby) == [sound, damaged]
    last = await journal.last(f"game.{damaged}")
    await journal.append(f"game.{damaged}", b"\xff", after=last.sequence)
    await journal.append("game.no-id", b"{}", after=0)
    assert await ids(lobby) == [sound]
    before = await lobby.dump()
    assert await another(referee).rebuild() == 1
    assert await lobby.dump() == before


async def test_bad_questions_are_refused(referee):
    for question in ({"status": "over"}, {"limit": 0}, {"limit": 201}, {"after": "²"}):
        with pytest.raises(InvalidInput):
            await Lobby(referee).page(**question)
    assert (await Lobby(referee).page(after="0")).games == []
