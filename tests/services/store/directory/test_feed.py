import asyncio
from contextlib import aclosing

import pytest

from littletown.events.errors import InvalidInput
from littletown.events.tournament import Penalised, read_tournament_record
from littletown.services.store.directory import OPERATOR, STRANGER, Directory, Reader
from littletown.services.store.directory import directory as directory_module
from littletown.services.store.tournaments import TournamentLogs
from tests.aggregate.tournament.desk import Desk
from tests.services.store.directory.rows import rebuilt, seated_game
from tests.services.tables import new_game

ADA = "a" * 12


async def told(directory, count, after="0", reader=STRANGER):
    async with aclosing(await directory.follow(after, reader=reader)) as feed, asyncio.timeout(30):
        return [(await anext(feed)).id for _ in range(count)]


async def test_each_reader_resumes_anywhere_with_no_gap_and_no_repeat(referee, directory):
    game = await new_game(referee)
    private = await seated_game(referee, private=True, players={"Red": ADA})
    await directory.catch_up()
    fork = (await referee.fork(await referee.load(game), 0)).id
    await referee.abort(fork, "enough")
    other = await seated_game(referee, players={"Red": ADA})
    await directory.catch_up()
    await referee.abort(game, "enough")
    last = await new_game(referee)
    start, end = "game-{}-started".format, "game-{}-ended".format
    late = [start(other), end(game), start(fork), end(fork), start(last)]
    early = [start(fork), end(fork), start(other), end(game), start(last)]
    feeds = {
        STRANGER: [start(game), *late],
        Reader(player=ADA): [start(game), start(private), *late],
        Reader(game=fork): [start(game), *early],
        OPERATOR: [start(game), start(private), *early],
    }
    for each in (directory, await rebuilt(referee.journal)):
        for reader, feed in feeds.items():
            for number, after in enumerate(["0", *feed[:-1]]):
                assert await told(each, len(feed) - number, after, reader) == feed[number:]
    for wrong in (start(private), start("0" * 12), end(last), "7", "\ud800"):
        with pytest.raises(InvalidInput, match="is not the id of any event in this feed"):
            await directory.follow(wrong)


async def test_a_follower_starts_from_now_and_is_woken_by_a_notice(referee, directory, monkeypatch):
    monkeypatch.setattr(directory_module, "_LOOK_SECONDS", 600)
    await new_game(referee)
    async with aclosing(await directory.follow()) as feed, asyncio.timeout(30):
        game = await new_game(referee)
        assert (await anext(feed)).game.game == game
        await referee.abort(game, "enough")
        directory.notice(await referee.journal.last(f"game.{game}"))
        ended = await anext(feed)
    assert (ended.kind, ended.game.aborted) == ("game_ended", "enough")


async def test_a_row_that_is_ahead_of_the_others_is_not_told_early(referee, directory, monkeypatch):
    """Another referee may write the row of a later game before that of an earlier one."""
    first, games, catch_up = await new_game(referee), [], directory.catch_up

    async def overtaken():
        await catch_up()
        if not games:
            games.extend([await new_game(referee), await new_game(referee)])
            await Directory(referee.journal)._take(await referee.journal.read(f"game.{games[1]}"))

    async with aclosing(await directory.follow("0")) as feed, asyncio.timeout(30):
        monkeypatch.setattr(directory_module, "_LOOK_SECONDS", 0)
        monkeypatch.setattr(directory, "catch_up", overtaken)
        assert [(await anext(feed)).game.game for _ in range(3)] == [first, *games]


async def test_a_tournament_ends_once_whatever_is_ruled_later(referee, directory, journal):
    desk, logs = Desk(["Ann", "Bob"], rounds=1, cardboard=True), TournamentLogs(journal)
    desk.finish()
    opened, *bodies = (read_tournament_record(line)[0].body for line in desk.lines)
    id = (await logs.create(opened)).id
    for body in bodies:
        await directory.catch_up()
        await logs.append(id, lambda _, body=body: body)
    game = await new_game(referee)
    await logs.append(id, lambda _: Penalised("Ann", 1, "late"))
    feed = [f"tournament-{id}-started", f"tournament-{id}-ended", f"game-{game}-started"]
    assert await told(directory, 3) == feed == await told(await rebuilt(journal), 3)
