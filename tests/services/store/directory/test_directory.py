import asyncio
import sqlite3
from contextlib import closing

import pytest

from littletown.events.errors import InvalidInput, Unreachable
from littletown.events.records import Clock
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import Journal, open_journal
from littletown.services.store.directory import OPERATOR, Directory, consumer
from littletown.services.store.directory.stream import STREAM
from littletown.services.store.game_chain import LENGTH
from tests.games import random_log
from tests.servers import NatsServer, current_server
from tests.services.store.directory.rows import ids, stored_rows
from tests.services.tables import new_game, play


def another(referee):
    return Directory(referee.journal)


async def test_games_are_listed_at_once_by_status_and_player(referee):
    directory = another(referee)
    waiting = await new_game(referee, ["Zoë", "a.b *>"], waits=True)
    playing = await new_game(referee, ["Zoë", "Blue"], clock=Clock(10**6))
    finished = await new_game(referee)
    assert await ids(directory, status="playing") == [finished, playing]
    log = await play(referee, finished)
    await referee.move(playing, "gather B2")

    rows = (await directory.page()).games
    assert [(row.game, row.status, row.move) for row in rows] == [
        (finished, "finished", log.table.moves),
        (playing, "playing", 1),
        (waiting, "waiting", 0),
    ]
    assert rows[0].winners == (await referee.view(finished)).winners != []
    assert await ids(directory, player="ZOË") == [playing, waiting]
    assert await ids(directory, player="a.b *>") == [waiting]
    assert await ids(directory, player="*") == []
    assert await ids(directory, player="Blue", status="finished") == [finished]
    assert await ids(directory, player="Blue", status="playing") == [playing]
    assert await directory.unfinished() == [waiting, playing]
    assert await directory.unfinished(timed=True) == [playing]


async def test_a_cursor_is_the_id_of_the_last_game(referee):
    games = [await new_game(referee, ["Red", f"P{n % 7}"]) for n in range(30)]
    await referee.put(random_log(moves=None))
    await referee.put(random_log(1, moves=None))
    games += [await new_game(referee, ["Red", "P0"])]
    directory = another(referee)
    assert await ids(directory, 4, status="playing") == games[::-1]
    assert await ids(directory, 2, player="P0") == [games[30], *games[28::-7]]
    first = await directory.page(limit=3)
    assert first.next == first.games[2].game
    await new_game(referee)
    assert (await directory.page(limit=1, after=first.next)).games[0].game == games[29]


async def test_racing_referees_come_to_what_a_rebuild_does(referee):
    directories, playing = [another(referee) for _ in range(3)], True

    async def feed(directory):
        while playing:
            await directory.catch_up(thorough=False)

    async def table(number):
        game = await new_game(referee, waits=True)
        for name in ["Red", "Blue"][: number % 4]:
            await referee.join(game, name)
        if number % 4 == 3:
            await referee.fork(await play(referee, game, 5), 3)
            await referee.resign(game, "Red")

    feeding = asyncio.gather(*map(feed, directories))
    await asyncio.gather(*map(table, range(12)))
    playing = False
    await feeding
    grown = await stored_rows(referee.journal)
    assert len(grown) == 15
    assert await another(referee).rebuild() == 15
    assert await stored_rows(referee.journal) == grown
    consumers = await referee.journal.connection.jetstream().consumers_info("LITTLETOWN")
    assert [(each.name[:10], each.num_pending) for each in consumers] == [("directory-", 0)]


async def test_the_list_answers_during_a_rebuild_which_undoes_no_move(referee, monkeypatch):
    games = [await new_game(referee) for _ in range(3)]
    directory = another(referee)
    await directory.catch_up()
    rebuilding = another(referee)
    revise, seen = rebuilding._revise, []

    async def after_a_move(*arguments):
        await play(referee, games[0], len(seen) + 1)
        seen.append(await directory.page())
        await revise(*arguments)
        assert await directory.page() == seen[-1]

    monkeypatch.setattr(rebuilding, "_revise", after_a_move)
    assert await rebuilding.rebuild() == 3
    assert [row.game for row in seen[-1].games] == games[::-1]
    assert seen[-1].games[2].move == (await referee.load(games[0])).table.moves > 0


async def test_a_slow_writer_does_not_replace_a_newer_row(referee, monkeypatch):
    game, slow = await new_game(referee), another(referee)
    await slow.catch_up()
    await referee.move(game, "gather B2")
    put, newer = slow._stream.put, {}

    async def overtaken(*arguments):
        await referee.abort(game, "enough")
        newer.update(await stored_rows(referee.journal))
        return await put(*arguments)

    monkeypatch.setattr(slow._stream, "put", overtaken)
    await slow.catch_up()
    assert await stored_rows(referee.journal) == newer
    assert await ids(slow, status="finished") == [game]


async def test_neither_listing_nor_rebuilding_loads_a_log(referee, monkeypatch):
    directory, game = another(referee), await new_game(referee, clock=Clock(10**6))
    await directory.catch_up()
    fork = await referee.fork(await play(referee, game, 5), 3)
    await referee.resign(game, "Red")
    monkeypatch.delattr(Journal, "read")
    assert await ids(directory, reader=OPERATOR) == [fork.id, game]
    assert await directory.unfinished(timed=True) == []
    assert await directory.rebuild() == 2


async def test_an_import_is_hidden_until_it_is_whole(referee):
    directory, log, after = another(referee), random_log(moves=2), 0
    await referee.store.packs.put(log.pack)
    for line in log.lines:
        assert await ids(directory) == []
        headers = {} if after else {LENGTH: str(len(log.lines))}
        after = await referee.journal.append(f"game.{log.id}", line, after=after, headers=headers)
    assert await ids(directory) == [log.id]


async def test_a_deleted_stream_is_made_again(referee):
    directory, game = another(referee), await new_game(referee)
    await directory.catch_up()
    await referee.journal.connection.jetstream().delete_stream(STREAM)
    assert await ids(directory) == [game]


async def test_an_older_edition_is_retired_once(referee):
    nats, game = referee.journal.connection.jetstream(), await new_game(referee)
    for left in ([], ["LITTLETOWN_LOBBY"]):
        # The second time, this is what a referee of the older release does while it still runs.
        await nats.add_stream(name="LITTLETOWN_LOBBY", subjects=["littletown.lobby.>"])
        await nats.add_consumer("LITTLETOWN", durable_name="lobby-1f")
        assert await ids(another(referee)) == [game]
        streams = [each.config.name for each in await nats.streams_info()]
        assert sorted(streams) == ["LITTLETOWN", STREAM, *left]
        assert len(await nats.consumers_info("LITTLETOWN")) == 1 + len(left)
    await another(referee).rebuild()
    assert len(await nats.streams_info()) == 2


async def test_the_file_saves_the_next_process_from_reading_rows(referee, tmp_path, monkeypatch):
    games = [await new_game(referee) for _ in range(12)]
    both = [ids(Directory(referee.journal, tmp_path)) for _ in range(2)]
    assert await asyncio.gather(*both) == [games[::-1]] * 2
    directory = Directory(referee.journal, tmp_path)
    monkeypatch.setattr(directory._stream, "read", None)
    assert await ids(directory) == games[::-1]


@pytest.mark.parametrize("fault", ["garbage", "cut", "folder", "locked", "ahead"])
async def test_a_file_that_cant_be_used_changes_no_answer(referee, tmp_path, fault):
    first = await new_game(referee)
    await ids(Directory(referee.journal, tmp_path / "sound"))
    [sound] = (tmp_path / "sound").glob("*/*.sqlite")
    file = tmp_path / "directory" / sound.name
    file.parent.mkdir()
    with closing(sqlite3.connect(sound)) as db:
        db.execute("VACUUM INTO ?", (str(file),))
    second = await new_game(referee)
    with closing(sqlite3.connect(file)) as db:
        match fault:
            case "garbage":
                file.write_bytes(b"no database" * 1000)
            case "cut":
                file.write_bytes(file.read_bytes()[:5000])
            case "folder":
                file.unlink()
                file.mkdir()
            case "locked":
                db.execute("BEGIN EXCLUSIVE")
            case "ahead":
                db.executescript("UPDATE logs SET seq = 99")
        assert await ids(Directory(referee.journal, tmp_path)) == [second, first]
    assert await ids(Directory(referee.journal, tmp_path)) == [second, first]


@pytest.mark.parametrize("program", dict.fromkeys([None, current_server()]))
async def test_a_cap_on_pending_acknowledgements_is_kept(tmp_path, program, monkeypatch):
    monkeypatch.setattr(consumer, "TIMEOUT", None)
    with NatsServer(tmp_path, program=program, jetstream="limits {max_ack_pending: 4}") as server:
        async with open_journal(load_settings(nats_url=server.url)) as journal:
            directory, referee = Directory(journal), Referee(journal, Key())
            assert await ids(directory) == []
            games = [await new_game(referee) for _ in range(5)]
            # With no time-out, a pull for more than the cap would wait for ever.
            assert await asyncio.wait_for(ids(directory), 30) == games[::-1]


@pytest.mark.parametrize("built", [True, False])
async def test_a_full_store_is_still_listed(tmp_path, built):
    with NatsServer(tmp_path, jetstream="max_file_store: 200000") as server:
        async with open_journal(load_settings(nats_url=server.url)) as journal:
            directory, referee = Directory(journal), Referee(journal, Key())
            game = await new_game(referee)
            if built:
                await directory.catch_up()
            await referee.move(game, "gather B2")
            with pytest.raises(Unreachable, match="no room"):
                for number in range(100):
                    await journal.append(f"filler.{number}", bytes(20_000), after=0)
            with pytest.raises(Unreachable, match="no room"):
                await directory.catch_up()
            assert [(row.game, row.move) for row in (await directory.page()).games] == [(game, 1)]


async def test_what_a_dead_referee_had_in_hand_is_not_lost(referee, monkeypatch):
    dying = another(referee)
    await dying.catch_up()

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


async def test_losing_the_consumer_changes_nothing(referee):
    stream = referee.journal.connection.jetstream()
    await referee.abort(await new_game(referee), "enough")
    await new_game(referee)
    before = await stored_rows(referee.journal)
    [durable] = await stream.consumers_info("LITTLETOWN")
    await stream.delete_consumer("LITTLETOWN", durable.name)
    assert await stored_rows(referee.journal) == before != {}


async def test_a_damaged_game_is_left_out(referee, journal):
    directory = another(referee)
    damaged, sound = await new_game(referee), await new_game(referee)
    assert await ids(directory) == [sound, damaged]
    last = await journal.last(f"game.{damaged}")
    await journal.append(f"game.{damaged}", b"\xff", after=last.sequence)
    await journal.append("game.no-id", b"{}", after=0)
    assert await ids(directory) == [sound]
    before = await stored_rows(referee.journal)
    assert await another(referee).rebuild() == 1
    assert await stored_rows(referee.journal) == before


async def test_bad_questions_are_refused(referee):
    pages = ({"limit": 0}, {"limit": 201}, {"after": "²"}, {"after": "0" * 12})
    filters = ({"status": "over"}, {"q": "a" * 101}, {"since": -1}, {"since": 2**63})
    for question in (*pages, *filters):
        with pytest.raises(InvalidInput):
            await another(referee).page(**question)
