"""A bot hears of its turn, and moves."""

import asyncio
from collections import Counter

import pytest

from benchmarks.bot_loop import ONCE_A_GAME, PLAYER, SEAT, Bench, Way
from littletown.events.errors import Forbidden, NotFound
from littletown.services.bots.remote import RemoteBot
from littletown.services.client.asynchronous import AsyncClient


async def the_bot_command(client, game, _):
    await RemoteBot(client, "random", 10, print).play_seat(game)


@pytest.mark.parametrize(
    ("way", "packs"),
    [(SEAT, 0), (PLAYER, 0), (Way("the command, signed", the_bot_command, as_player=True), 2)],
    ids=lambda each: getattr(each, "name", ""),
)
async def test_each_move_is_one_push_and_one_request(shared, tmp_path, way, packs):
    counts = await Bench(shared.port, shared.operator, tmp_path / "key").count(way)
    moves = counts.pop("moves")
    assert moves > 40, "more than there are turns"
    assert counts == Counter(ONCE_A_GAME) + Counter(pushes=moves, requests=moves + packs)


def test_a_seats_feed_has_only_its_game_and_ends_with_it(shared):
    with shared.client(shared.operator) as operator:
        ada = operator.create_player("Ada")
        seats = [{"player": ada.player}, "Bo"]
        game = operator.create(seats, fixed_order=True).game
        with shared.client(ada.token) as client:
            feed = client.follow_me(game)
            seated, turn = next(feed), next(feed)
            assert (seated.kind, turn.kind) == ("seated", "your_turn")
            assert (turn.view, turn.moves) == (client.view(game), client.moves(game))
            operator.create(seats)
            operator.abort(game, "rain")
            assert [(event.kind, event.game) for event in feed] == [("ended", game)]
            assert [event.kind for event in client.follow_me(game)] == ["seated", "ended"]


def test_only_its_holder_follows_a_seat(shared):
    (game, _), (hidden, _), (_, others) = (
        shared.create(private=each) for each in (False, True, False)
    )
    for token in (None, shared.operator, others["Red"]):
        with shared.client(token) as client, pytest.raises(Forbidden):
            next(client.follow_me(game))
    with shared.client(others["Red"]) as client, pytest.raises(NotFound):
        next(client.follow_me(hidden))


async def test_a_seats_feed_ends_when_its_token_is_replaced(shared):
    game, tokens = shared.create()
    async with AsyncClient(shared.url, tokens["Blue"]) as blue:
        feed = blue.follow_me(game)
        assert (await anext(feed)).view.viewer == "Blue"
        with shared.client(shared.operator) as operator:
            operator.replace_token(game, "Blue")
        with pytest.raises(Forbidden):
            # Sooner than the next keep-alive.
            await asyncio.wait_for(anext(feed), 14)


async def test_a_bot_plays_its_seat_where_the_server_has_no_feed_for_it(shared, monkeypatch):
    game, tokens = shared.create(bots={"Blue": "random"})
    async with AsyncClient(shared.url, tokens["Red"]) as red:
        feed = red._server.feed
        monkeypatch.setattr(
            red._server, "feed", lambda path, *rest: feed(path.replace("/me/", "/no/"), *rest)
        )
        end = await RemoteBot(red, "random", 10, print).play_seat(game)
    assert (end.status, end.aborted) == ("finished", None)
