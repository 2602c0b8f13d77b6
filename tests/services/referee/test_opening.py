import asyncio
from itertools import count

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events.errors import Conflict, InvalidInput, NotFound
from littletown.services.audit import audit
from littletown.services.bots import play_seats
from littletown.services.client.wire import PlayerSeat
from littletown.services.referee import RetryKey, Seats
from littletown.services.referee.opening import name_seats, open_fork, open_game
from tests.games import random_log
from tests.services.referee.crashes import Crash, crash_after
from tests.services.tables import kinds

PACK = default_pack("base")
SETUP = set_up(PACK, ["Red", "Blue", "Green"])
BOTS = {"Blue": "random", "Green": "greedy"}
KEY = RetryKey("k1")
PARENT = random_log(players=3, moves=3)

OPENINGS = {
    "dealt": lambda referee, key: open_game(referee, SETUP, PACK, bots=BOTS, key=key),
    "waiting": lambda referee, key: open_game(referee, SETUP, PACK, bots=BOTS, waits=True, key=key),
    "fork": lambda referee, key: open_fork(referee, PARENT, 2, bots=BOTS, key=key),
}
each_opening = pytest.mark.parametrize("opening", OPENINGS.values(), ids=OPENINGS)


async def games(referee):
    """Every game that can be found."""
    subjects = await referee.journal.subjects("game.*")
    read = [await referee.store.read(subject.removeprefix("game.")) for subject in subjects]
    return {log.id for log, whole in read if whole}


async def check_ready(referee, opened):
    seats, log = Seats(referee.journal), await referee.load(opened.log.id)
    assert list(opened.tokens) == ["Red"]
    assert await seats.holder(log.id, opened.tokens["Red"]) == "Red"
    assert await seats.bots(log.id) == opened.bots == BOTS
    assert log.table.status == "playing" or log.table.nonces.keys() == BOTS.keys()
    assert audit(log).ok


@each_opening
async def test_a_crash_after_any_write_leaves_all_or_nothing_and_a_repeat_finishes(
    another, journal, opening
):
    await another().store.packs.put(PACK)
    for writes in count(1):
        key, before, crashing = RetryKey(f"k{writes}"), await games(another()), another()
        await crashing.store.packs.get(PACK.hash)
        try:
            with crash_after(journal, writes):
                await opening(crashing, key)
            break
        except Crash:
            pass
        for game in await games(another()) - before:
            assert await journal.first(f"seats.{game}")
            assert await Seats(journal).bots(game) == BOTS
        opened = await opening(another(), key)
        assert await games(another()) - before == {opened.log.id}
        await check_ready(another(), opened)
    assert writes > 5


async def test_bots_join_by_themselves_if_a_crash_is_never_repeated(referee, another, journal):
    await referee.store.packs.put(PACK)
    with crash_after(journal, 3), pytest.raises(Crash):
        await OPENINGS["waiting"](referee, None)
    (game,) = await games(referee)
    assert kinds(await another().load(game)) == ["created"]
    log = await play_seats(another(), game, await Seats(journal).bots(game))
    assert log.table.nonces.keys() == BOTS.keys()


@each_opening
async def test_racing_repeats_give_one_game_and_every_token_works(referee, another, opening):
    answers = await asyncio.gather(*(opening(another(), KEY) for _ in range(4)))
    assert await games(referee) == {opened.log.id for opened in answers} == {answers[0].log.id}
    for opened in answers:
        await check_ready(referee, opened)


async def test_replacing_a_token_ends_those_of_every_repeat(referee, journal):
    first, second = [await open_game(referee, SETUP, PACK, key=KEY) for _ in range(2)]
    seats, game = Seats(journal), first.log.id
    await seats.issue(game, ["Red"])
    for opened in (first, second):
        assert await seats.holder(game, opened.tokens["Red"]) is None
        assert await seats.holder(game, opened.tokens["Blue"]) == "Blue"
    assert (await open_game(referee, SETUP, PACK, key=KEY)).tokens.keys() == {"Blue", "Green"}


async def test_a_key_is_for_one_request_of_one_account(referee, journal):
    first = await open_game(referee, SETUP, PACK, key=KEY)
    end = await journal.end()
    for options in ({"seed": 1}, {"private": True}, {"bots": BOTS}, {"metadata": {"a": "b"}}):
        with pytest.raises(Conflict, match="another request"):
            await open_game(referee, SETUP, PACK, key=KEY, **options)
    with pytest.raises(Conflict, match="another request"):
        await open_fork(referee, first.log, 0, key=KEY)
    assert await journal.end() == end
    theirs = await open_game(referee, SETUP, PACK, key=RetryKey(KEY.key, "someone else"))
    assert theirs.log.id != first.log.id


async def test_a_refused_opening_writes_nothing(referee, journal):
    ada = (await referee.players.create("Ada")).player.id
    end = await journal.end()
    for attempt in (
        open_game(referee, SETUP, PACK, key=KEY, bots={"Nobody": "random"}),
        open_game(referee, SETUP, PACK, key=KEY, bots=BOTS, players={"Blue": ada}),
        open_game(referee, SETUP, PACK, key=KEY, players={"Red": ada, "Blue": ada}),
        open_game(referee, SETUP, PACK, key=KEY, metadata={"a": "x" * 201}),
        open_game(referee, SETUP, PACK, key=KEY, check_in=0),
        open_fork(referee, PARENT, 4, key=KEY),
        open_fork(referee, PARENT, 1, key=KEY, players={"Red": "0" * 12}),
        name_seats(referee, ["Red", PlayerSeat("*")]),
    ):
        with pytest.raises(InvalidInput):
            await attempt
    assert await journal.end() == end


async def test_players_with_one_name_get_distinct_seats_and_no_seats_token(referee):
    ids = [(await referee.players.create(name)).player.id for name in ("Ada", "ADA")]

    async def opened():
        names, players = await name_seats(referee, [*map(PlayerSeat, ids), "ada 2"])
        return await open_game(referee, set_up(PACK, names), PACK, players=players, key=KEY)

    first = await opened()
    assert first.log.table.players == {"Ada": ids[0], "ADA 3": ids[1]}
    assert list(first.tokens) == ["ada 2"]
    assert await referee.seat_of(first.log.id, ids[1]) == "ADA 3"
    await referee.players.rename(ids[0], "Bo")
    assert (await opened()).log.lines == first.log.lines


async def test_a_long_name_makes_room_for_its_number(referee):
    id = (await referee.players.create("x" * 40)).player.id
    assert (await name_seats(referee, [PlayerSeat(id), "X" * 40])).names[0] == "x" * 38 + " 2"


async def test_a_fork_says_who_made_it_and_has_only_its_own_players(referee):
    ada, bo = [(await referee.players.create(name)).player.id for name in ("Ada", "Bo")]
    parent = (await open_game(referee, SETUP, PACK, players={"Red": bo})).log
    fork = (await open_fork(referee, parent, 0, by=ada, players={"blue": ada})).log
    assert (fork.records[-1].actor, fork.table.forked.by) == ("visitor", ada)
    assert [await referee.seat_of(fork.id, id) for id in (ada, bo)] == ["Blue", None]
    assert (await open_fork(referee, parent, 0)).log.records[-1].actor == "operator"
    with pytest.raises(NotFound):
        await referee.seat_of("0" * 12, ada)


@each_opening
async def test_a_repeat_gives_no_token_for_a_seat_whose_token_was_replaced(referee, opening):
    game, seats = (await opening(referee, KEY)).log.id, Seats(referee.journal)
    new = await seats.issue(game, ["Red"])
    again = await opening(referee, KEY)
    assert (again.log.id, again.tokens) == (game, {})
    assert await seats.holder(game, new["Red"]) == "Red"
