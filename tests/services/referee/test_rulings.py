import pytest

from littletown.events.errors import Conflict
from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.bots import play_seats
from littletown.services.referee.operator import make_moves
from tests.services.tables import kinds, new_game


@pytest.fixture
async def game(referee):
    return await new_game(referee, clock=Clock(1000))


async def test_a_paused_game_uses_no_time_and_its_bots_wait(referee, game, time):
    time.now += 400
    await referee.pause(game)
    time.now += 60_000
    with pytest.raises(Conflict, match="paused"):
        await referee.move(game, "gather B2")
    assert (await play_seats(referee, game, {"Red": "random"})).table.moves == 0
    await referee.resume(game)
    await referee.add_time(game, "red", 5000)
    log = await referee.settle(game)
    assert log.table.deadline == time.now + 5600
    assert audit(log).ok


async def test_a_ruling_is_recorded_once_for_its_key(referee, another, game):
    rulings = [
        lambda referee, key: referee.pause(game, key=key),
        lambda referee, key: referee.resume(game, key=key),
        lambda referee, key: referee.add_time(game, "red", 5, key=key),
        lambda referee, key: referee.add_time(game, "red", 6, key=key),
        lambda referee, key: referee.forfeit(game, "blue", " went  home", key=key),
    ]
    for number, rule in enumerate(rulings):
        assert await rule(referee, str(number)) == await rule(another(), str(number))
        with pytest.raises(Conflict, match="another request"):
            await rulings[number - 1](referee, str(number))
    log = await referee.load(game)
    assert kinds(log)[2:7] == ["paused", "resumed", "time_added", "time_added", "forfeited"]
    assert audit(log).ok


@pytest.mark.parametrize("way_on", [{"by": "Blue", "at": None}, {"by": None, "at": 2}])
@pytest.mark.parametrize("server_was_first", [False, True])
async def test_a_late_move_is_not_made_for_the_next_player(
    referee, another, game, time, server_was_first, way_on
):
    time.now += 1000
    if server_was_first:
        await another().settle(game)
        await another().add_time(game, "Blue", 1)
    for at in (None, 0, None):
        with pytest.raises(Conflict, match=r"Red ran out of time.*add --as Blue"):
            await make_moves(referee, game, ["gather C2"], by=None, at=at)
    await make_moves(referee, game, ["gather C2"], **way_on)
    (ended,) = await make_moves(referee, game, ["end"], by=None, at=None)
    assert ended.record.actor == "player:Blue"
