import pytest

from littletown.aggregate.game.log import Log
from littletown.events.errors import NotFound
from littletown.events.records import Clock
from littletown.projections.profile import Tally
from littletown.services.referee.players import Players
from littletown.services.store.directory import OPERATOR, Directory, results
from tests.services.store.directory.rows import ids, rebuilt, seated_game, stored_rows
from tests.services.tables import new_game, play


@pytest.fixture
async def seats(journal):
    players = Players(journal)
    made = [await players.create(name, ref=f"ref-{name}") for name in ("Ada", "Bob")]
    return {"Red": made[0].player.id, "Blue": made[1].player.id}


async def resigned(referee, game, loser):
    await play(referee, game, 4)
    await referee.resign(game, loser)
    return await play(referee, game)


async def test_players_are_listed_with_their_ref_for_the_operator_alone(journal, directory, seats):
    ada, bob = seats.values()
    await directory.catch_up()
    await Players(journal).rename(ada, "Ada L")
    profile = await directory.player(ada)
    assert (profile.name, profile.ref, profile.rating, profile.record) == (
        "Ada L",
        None,
        25,
        Tally(),
    )
    assert (await directory.player(ada, reader=OPERATOR)).ref == "ref-Ada"
    first = await directory.players(1)
    second = await (await rebuilt(journal)).players(1, first.next)
    assert [each.player for each in first.players + second.players] == [bob, ada]
    assert second.next is None
    assert not any(b"token" in row for row in (await stored_rows(journal)).values())
    for wrong in ("0" * 12, "*", "\ud800"):
        with pytest.raises(NotFound):
            await directory.player(wrong)


async def test_ratings_follow_the_order_in_which_games_ended(
    referee, directory, seats, monkeypatch
):
    monkeypatch.setattr(results, "_AT_ONCE", 1)
    last, first = [await seated_game(referee, players=seats) for _ in range(2)]
    won = await resigned(referee, first, "Blue")
    assert [(await directory.player(id)).rating for id in seats.values()] == [27.64, 22.36]
    lost = await resigned(referee, last, "Red")
    ada, bob = [await directory.player(id) for id in seats.values()]
    scores = [log.table.state.players[0].score for log in (won, lost)]
    assert ada.record == Tally(2, 1, 0, 1, 1, sum(scores), max(scores))
    assert bob.rating > 25 > ada.rating
    assert (await (await rebuilt(referee.journal)).players()).players[0].rating == bob.rating

    sealed = await referee.journal.last(f"game.{first}")
    await referee.journal.append(f"game.{first}", b"\xff", after=sealed.sequence)
    for each in (directory, Directory(referee.journal)):
        assert (await each.player(seats["Red"])).rating == 22.36


async def test_what_is_in_nobodys_record(referee, directory, seats):
    private = await resigned(
        referee, await seated_game(referee, players=seats, private=True), "Red"
    )
    alone = await resigned(
        referee, await seated_game(referee, players={"Red": seats["Red"]}), "Blue"
    )
    fork = await referee.put(alone.fork(4, "f" * 12, players=seats))
    await resigned(referee, fork.id, "Red")
    await play(referee, aborted := await seated_game(referee, players=seats), 4)
    await referee.abort(aborted, "enough")

    no_show = await seated_game(referee, players=seats)
    await referee.forfeit(no_show, "Blue", "never came")
    await play(referee, no_show)
    unplayed = await seated_game(referee, players=seats, clock=Clock(1000))
    while (await referee.settle(unplayed)).table.status != "finished":
        referee.now.now += 10_000

    setup = private.table.created.setup
    imported = await referee.store.put(
        Log.create("e" * 12, setup, private.pack, "0" * 64, players=seats), imported=True
    )
    await resigned(referee, imported.id, "Red")
    assert await directory.unfinished() == []
    assert [each.record for each in (await directory.players()).players] == [Tally()] * 2
    assert imported.id not in [row.game for row in (await directory.games_of(seats["Red"])).games]
    await rebuilt(referee.journal)


async def test_only_what_a_player_did_themselves_counts_as_playing(referee, directory, seats):
    joined = await seated_game(referee, players=seats, clock=Clock(1), waits=True)
    for name in seats:
        await referee.join(joined, name)
    while (await referee.settle(joined)).table.status != "finished":
        referee.now.now += 10_000
    await referee.resign(await seated_game(referee, players=seats), "Red")
    await referee.resign(await seated_game(referee, players=seats, waits=True), "Blue")
    assert await directory.unfinished() == []
    assert [each.record for each in (await directory.players()).players] == [Tally()] * 2

    await play(referee, begun := await seated_game(referee, players=seats), 1)
    await referee.resign(begun, "Blue")
    for each in (directory, await rebuilt(referee.journal)):
        record = (await each.player(seats["Blue"])).record
        assert (record.games, record.losses, record.resigned) == (1, 1, 1)


async def test_nobody_else_can_put_a_game_in_a_players_list(referee, directory, seats):
    own = await resigned(referee, await seated_game(referee, players=seats), "Red")
    await new_game(referee, [seats["Red"], "c" * 12])
    operators = await referee.put(own.fork(2, "e" * 12))
    visitors = await referee.put(own.fork(2, "f" * 12, visitor=True))
    assert await ids(directory, player=seats["Red"].upper()) == [own.id]
    assert len(await ids(directory, player="c" * 12)) == 1
    assert await ids(directory, player="Blue") == [operators.id, own.id]
    assert await ids(directory, player="Blue", forks=True) == [visitors.id, operators.id]
