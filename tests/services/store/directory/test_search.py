from itertools import product
from random import Random

import msgspec
import pytest

from littletown.aggregate.tournament.decide import tournament_id
from littletown.aggregate.views.view import ForkView
from littletown.projections.summary import Standing, Summary
from littletown.services.referee.seats import Seats
from littletown.services.store.directory import OPERATOR, STRANGER, Reader, answers
from littletown.services.store.directory.mirror import Mirror
from littletown.services.store.directory.question import ListQuery
from littletown.services.store.directory.rows import LogRow
from littletown.services.store.directory.stream import Revision
from tests.services.store.directory.rows import ids, seated_game
from tests.services.tables import new_game, play

ADA, BOB = "a" * 12, "b" * 12


async def test_search_text_stays_text_in_any_case_and_spelling(referee, directory):
    names = ["José Straße", "100%", "a_b", "O'Neil", "Жанна of a rather long family name"]
    games = [await new_game(referee, [name, "Red"]) for name in names]
    found = {
        "JOSE\u0301": [0], "ose  stras": [0], "%": [1], "_": [2], "' OR": [], "'n": [3],
        "ЖАННА of a rather long family": [4], "Жанна of a rather long famine": [],
        "b\nred": [], "\ud800": [], "\x00": [], " ": [4, 3, 2, 1, 0], "é": [4, 3, 2, 1, 0],
    }  # fmt: skip
    for q, numbers in found.items():
        assert await ids(directory, 2, q=q) == [games[number] for number in numbers], q


async def test_games_are_found_by_tournament_fork_time_and_player(referee, directory):
    began = referee.now()
    cup = await seated_game(referee, tournament=tournament_id("Cup"), players={"Red": ADA})
    old = await new_game(referee, metadata={"room": "7"})
    await Seats(referee.journal).seat_bots(old, {"Blue": "greedy"})
    referee.now.now += 1000
    await referee.abort(cup, "enough")
    referee.now.now += 1000
    fork = (await referee.fork(await referee.load(cup), 0)).id
    assert await ids(directory, tournament="CUP") == [cup]
    assert await ids(directory, tournament=tournament_id("Cup")) == [cup]
    assert await ids(directory, player=ADA) == [cup]
    assert await ids(directory, forks=True) == [fork]
    assert await ids(directory, forks=False) == [old, cup]
    assert await ids(directory, since=began + 1000) == [fork, cup]
    assert await ids(directory, since=began + 1001) == [fork]
    await play(referee, old, 1)
    assert await ids(directory, since=began + 1001) == [fork, old]
    _, second, first = (await directory.page()).games
    assert (first.updated, first.ended, second.ended) == (began + 1000, began + 1000, None)
    assert (second.metadata, [seat.bot for seat in second.players]) == ({"room": "7"}, [0, 1])


async def test_a_players_games_have_those_first_where_it_is_their_turn(referee, directory):
    turn = await seated_game(referee, players={"Red": ADA}, private=True)
    referee.now.now += 1
    waits = await seated_game(referee, players={"Blue": ADA, "Red": BOB})
    await referee.abort(over := await seated_game(referee, players={"Red": ADA}), "enough")
    await new_game(referee, [ADA, "Blue"])
    assert [row.game for row in await directory.unfinished_of(ADA)] == [turn, waits]
    page = await directory.games_of(ADA, limit=2)
    assert [row.game for row in page.games] == [over, waits]
    assert [row.game for row in (await directory.games_of(ADA, after=page.next)).games] == [turn]
    await referee.pause(turn)
    assert [row.game for row in await directory.unfinished_of(ADA)] == [waits, turn]


def made_up(chance, number):
    name = "Old" if number < 40 else chance.choice(["Ann", "Anna", "Bo"])
    seats = [Standing(name, 0, None, chance.choice([ADA, None, None])), Standing("Red", 0, None)]
    status = chance.choice(["playing", "finished", "finished"])
    fork = ForkView("f" * 12, 0) if chance.random() < 0.2 else None
    game = Summary(f"{number:012x}", status, "base", seats, 0, 0, None, [], 0, None, fork, None)
    changes = {"updated": number + chance.choice([0, 0, 0, 500]), "private": chance.random() < 0.3}
    return msgspec.structs.replace(game, **changes)


@pytest.mark.parametrize("limit", [3, 50])
def test_every_plan_of_a_search_finds_what_a_plain_filter_does(limit):
    chance, mirror = Random(limit), Mirror()
    for _ in range(2):
        games = [made_up(chance, number) for number in range(1, 300)]
        for number, game in enumerate(games, 1):
            data = msgspec.json.encode(LogRow(number, number, number, game=game))
            mirror.add(0, [Revision(f"game.{game.game}", mirror.end + 1, data)])
    for reader, status, player, q, forks, since in product(
        [OPERATOR, STRANGER, Reader(player=ADA)],
        [None, "playing"],
        [None, "ann"],
        [None, "nn", "ol"],
        [None, True],
        [None, 280],
    ):
        wanted = [
            game
            for game in games[::-1]
            if (
                reader.operator
                or not game.private
                or reader.player == game.players[0].player == ADA
            )
            and status in (None, game.status)
            and player in (None, game.players[0].name.lower())
            and (q or "") in game.players[0].name.lower()
            and (not forks or game.forked)
            and game.updated >= (since or 0)
        ]
        found, after = [], None
        while after or not found:
            asked = ListQuery(reader, limit, after, status, player, q, None, forks, since)
            page = answers.game_page(asked, mirror, len(games))
            found, after = found + page.games, page.next
            if not page.games:
                break
        assert found == wanted, asked
