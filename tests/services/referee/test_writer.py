import asyncio

import pytest

from littletown.events.errors import Conflict, Forbidden, IllegalMove, NotFound, Unreachable
from littletown.events.records import Clock
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.referee import Referee, Seats
from littletown.services.store.broker import open_journal
from tests.games import NAMES
from tests.services.tables import kinds, new_game, play


async def test_a_retry_gets_the_first_answer_from_any_referee_however_late(referee, another):
    game = await new_game(referee)
    stale = another()
    await stale.load(game)
    first = await referee.move(game, "gather B2", by="Red", at=0, key="k")
    await play(referee, game)
    length = len((await referee.load(game)).records)
    for each in (referee, stale, another()):
        assert await each.move(game, "GATHER  b2", by="Red", at=0, key="k") == first
    assert len((await another().load(game)).records) == length


async def test_a_retry_outlasts_a_restart_and_the_duplicate_window(settings):
    async with open_journal(settings) as journal:
        stream = journal.connection.jetstream()
        config = (await stream.stream_info("LITTLETOWN")).config
        await stream.update_stream(config, duplicate_window=0.1)
        referee = Referee(journal, Key())
        game = await new_game(referee)
        first = await referee.move(game, "gather B2", by="Red", at=0, key="k")
    await asyncio.sleep(0.2)
    async with open_journal(settings) as journal:
        referee = Referee(journal, Key())
        assert await referee.move(game, "gather B2", by="Red", at=0, key="k") == first
        assert (await referee.load(game)).table.moves == 1


async def test_a_key_is_for_one_request_of_one_seat(referee):
    game = await new_game(referee)
    await referee.move(game, "gather B2", by="Red", at=0, key="k")
    for again in (
        referee.move(game, "end", by="Red", at=1, key="k"),
        referee.move(game, "gather B2", by="Red", at=1, key="k"),
        referee.resign(game, "Red", key="k"),
    ):
        with pytest.raises(Conflict, match="already used"):
            await again
    await referee.move(game, "end", by="Red", at=1)
    assert (await referee.move(game, "gather C2", by="Blue", at=2, key="k")).move == 3


async def test_a_parents_key_is_free_in_its_fork(referee):
    game = await new_game(referee)
    await referee.move(game, "gather B2", by="Red", at=0, key="k")
    fork = await referee.fork(await referee.load(game), 1)
    assert (await referee.move(fork.id, "end", by="Red", at=1, key="k")).receipt.game == fork.id


async def test_of_racing_moves_one_is_accepted(referee, another):
    game = await new_game(referee)
    cells = ["B2", "C2", "D2"] * 2
    answers = await asyncio.gather(
        *(another().move(game, f"gather {cell}", by="Red", at=0) for cell in cells),
        return_exceptions=True,
    )
    assert sorted(getattr(each, "code", "ok") for each in answers) == ["ok"] + ["stale"] * 5
    assert kinds(await another().load(game)) == ["created", "dealt", "moved"]


async def test_racing_retries_all_get_one_answer(referee, another):
    game = await new_game(referee)
    answers = await asyncio.gather(
        *(another().move(game, "gather B2", by="Red", at=0, key="k") for _ in range(6))
    )
    assert len(set(answers)) == 1
    assert (await referee.load(game)).table.moves == 1


async def test_a_stale_cache_refuses_nothing_that_is_right(referee, another):
    game = await new_game(referee)
    await another().moves(game, ["gather B2", "end"])
    assert (await referee.move(game, "gather C2", by="Blue", at=2)).move == 3


async def test_a_refusal_writes_nothing(referee, journal):
    game = await new_game(referee)
    end = await journal.end()
    for error, attempt in (
        (Forbidden, referee.move(game, "gather B2", by="Blue", at=0)),
        (Conflict, referee.move(game, "gather B2", by="Red", at=1)),
        (IllegalMove, referee.move(game, "end", by="Red", at=0)),
        (IllegalMove, referee.moves(game, ["gather B2", "end", "gather B2"])),
        (Conflict, referee.join(game, "Red")),
        (NotFound, referee.resign(game, "Nobody")),
        (NotFound, referee.move("0" * 12, "end", at=0)),
        (NotFound, referee.load("game.*")),
    ):
        with pytest.raises(error):
            await attempt
    assert await journal.end() == end


async def test_a_write_whose_answer_was_lost_is_found_by_its_retry(referee, journal, monkeypatch):
    game = await new_game(referee)
    append = journal.append

    async def unanswered(*args, **options):
        await append(*args, **options)
        raise Unreachable("outcome-unknown", "no answer")

    with monkeypatch.context() as patch:
        patch.setattr(journal, "append", unanswered)
        with pytest.raises(Unreachable):
            await referee.move(game, "gather B2", by="Red", at=0, key="k")
    accepted = await referee.move(game, "gather B2", by="Red", at=0, key="k")
    assert audit(await referee.load(game), receipts=[accepted.receipt]).ok
    assert accepted.move == (await referee.load(game)).table.moves == 1


async def test_callers_in_line_give_up_with_the_first(referee, journal, monkeypatch):
    game, tries = await new_game(referee), []

    async def away(*_, **__):
        tries.append(await asyncio.sleep(0.01))
        raise Unreachable("nats-down", "away")

    with monkeypatch.context() as patch:
        patch.setattr(journal, "read", away)
        errors = await asyncio.gather(
            *(referee.load(game) for _ in range(9)), return_exceptions=True
        )
    assert ([error.code for error in errors], len(tries)) == (["nats-down"] * 9, 1)
    assert (await referee.load(game)).id == game


async def test_a_waiting_game_is_dealt_once_when_all_have_joined(referee, another):
    game = await new_game(referee, NAMES, waits=True)
    with pytest.raises(IllegalMove, match="waiting for Red, Blue"):
        await referee.move(game, "gather B2", at=0)
    await asyncio.gather(*(another().join(game, name, f"{name}'s nonce") for name in NAMES))
    log = await referee.load(game)
    assert kinds(log) == ["created", *["joined"] * 4, "dealt"]
    assert audit(log).ok


async def test_a_time_out_is_recorded_once_and_the_turn_is_played(referee, another, time):
    game = await new_game(referee, clock=Clock(10_000, 1000))
    time.now += 10_999
    assert kinds(await referee.settle(game)) == ["created", "dealt"]
    time.now += 1
    await asyncio.gather(*(another().settle(game) for _ in range(5)))
    log = await referee.load(game)
    assert kinds(log)[2:] == ["timed_out", "moved", "moved"]
    assert (log.table.state.player.name, log.table.banks) == ("Blue", (0, 11_000))
    assert audit(log).ok


async def test_a_late_move_loses_to_the_clock(referee, time):
    game = await new_game(referee, clock=Clock(1000))
    time.now += 1000
    with pytest.raises(Conflict, match="at move 2"):
        await referee.move(game, "gather B2", by="Red", at=0)
    assert "timed_out" in kinds(await referee.load(game))


async def test_time_never_runs_backwards_in_a_log(referee, time):
    game = await new_game(referee)
    began = time.now
    time.now -= 5000
    assert (await referee.move(game, "gather B2", at=0)).record.time == began


async def test_a_resigned_seat_is_played_by_the_referee_and_comes_last(referee):
    game = await new_game(referee, NAMES[:3])
    await referee.resign(game, "red")
    assert (await referee.load(game)).table.state.player.name == "Blue"
    log = await play(referee, game)
    assert log.table.sealed.results[0].place == 3
    assert audit(log, keys=[referee.key.public]).ok


async def test_an_aborted_game_is_sealed_with_no_result(referee):
    game = await new_game(referee, waits=True)
    first = await referee.abort(game, "nobody came", key="k")
    assert await referee.abort(game, "nobody came", key="k") == first
    log = await referee.load(game)
    assert (kinds(log), log.table.sealed.results) == (["created", "aborted", "sealed"], ())
    with pytest.raises(Conflict, match="already over"):
        await referee.abort(game, "again")
    with pytest.raises(Conflict, match="already used"):
        await referee.abort(game, "another reason", key="k")


async def test_the_cache_is_bounded_and_forgetting_changes_nothing(another):
    referee = another()
    referee.store.cache.resize(30_000)
    games = [await new_game(referee) for _ in range(5)]
    for game in games:
        await referee.move(game, "gather B2", at=0)
    assert 1 < referee.store.cached < 5
    assert [(await referee.load(game)).table.moves for game in games] == [1] * 5


async def test_finished_games_push_no_running_one_out_of_the_cache(another):
    referee = another()
    referee.store.cache.resize(30_000)
    running = await referee.load(await new_game(referee))
    for _ in range(5):
        await referee.abort(await new_game(referee), "enough")
    assert referee.store.cached == 1 + 1
    assert await referee.load(running.id) is running


async def test_racing_replacements_of_tokens_all_count(journal):
    game = "a" * 12
    old = await Seats(journal).issue(game, NAMES)
    new = await asyncio.gather(*(Seats(journal).issue(game, [name]) for name in NAMES[:3]))
    seats = Seats(journal)
    assert [await seats.holder(game, token) for token in old.values()] == [None] * 3 + ["Gold"]
    assert [await seats.holder(game, *each.values()) for each in new] == NAMES[:3]
    stored = b"".join(entry.data for entry in await journal.read(f"seats.{game}"))
    assert not any(token[13:].encode() in stored for token in old.values())
