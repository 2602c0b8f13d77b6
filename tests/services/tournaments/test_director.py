import asyncio
import io
import zipfile
from contextlib import suppress
from itertools import count

import pytest

from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.rules import default_move
from littletown.aggregate.tournament.decide import tournament_id
from littletown.aggregate.tournament.pairing import status
from littletown.events import Conflict, Forbidden, NotFound
from littletown.events.records import Clock, Dealt, Forfeited
from littletown.events.tournament import ClockSet, Entrant
from littletown.projections.standings import standings
from littletown.services.bots import play_seats
from littletown.services.referee import Referee, RetryKey, Seats
from littletown.services.store.tournaments import command_for
from littletown.services.tournaments import entrants, rulings
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.export import write_archive
from littletown.services.tournaments.run import Run
from littletown.services.tournaments.terms import opening
from tests.services.tournaments.conftest import open_cup


def another(director):
    return Director(Referee(director.referee.journal, director.referee.key))


def points(tournament):
    return {row.name: row.points for row in standings(tournament)}


async def stored_games(director):
    return {name[5:] for name in await director.referee.journal.subjects("game.*")}


async def test_a_name_is_taken_once_and_found_in_any_case(director):
    cup = await open_cup(director, "Ann Bob")
    with pytest.raises(Conflict, match="already a tournament Cup"):
        await open_cup(another(director), "Cy Dee")
    assert (await director.find("cUP")).id == (await director.find(cup.id)).id == cup.id
    with pytest.raises(NotFound, match="did you mean Cup"):
        await director.find("Cup.>")


class Crash(Exception):
    pass


async def test_a_crash_after_every_write_makes_and_counts_each_table_once(director, monkeypatch):
    cup = await open_cup(director, "A B C D E", table=3, rounds=2, mirrored=True)
    journal = director.referee.journal
    append = journal.append

    async def append_and_crash(*args, **options):
        await append(*args, **options)
        raise Crash

    async def play(fresh):
        while status(tournament := await fresh.catch_up(cup.id)) != "finished":
            if not tournament.open_tables:
                await fresh.pair(cup.id)
            await fresh.make_games(tournament)
            for table in tournament.open_tables:
                for game in table.games:
                    state = (await fresh.referee.settle(game)).table.state
                    for seat in set(range(1, len(table.players))) - set(state.withdrawn):
                        await fresh.referee.resign(game, state.players[seat].name)
        return tournament

    monkeypatch.setattr(journal, "append", append_and_crash)
    for crashes in count():
        assert crashes < 200
        try:
            ended = await play(another(director))
            break
        except Crash:
            continue
    assert crashes > 40
    assert ended.length == 1 + 2 * (1 + 2)
    assert await stored_games(director) == {g for table in ended.tables() for g in table.games}
    for table in ended.tables():
        logs = [await director.referee.load(game) for game in table.games]
        assert len({log.table.created.secret for log in logs}) == 1
        assert len(table.played) == len(table.players)


@pytest.mark.parametrize("key", [None, RetryKey("again", "operator")])
async def test_a_crash_after_every_write_of_an_opening_and_a_pairing(director, monkeypatch, key):
    journal, pack = director.referee.journal, default_pack("base")
    field = [Entrant("Ann"), Entrant("Bob"), Entrant("Cy"), Entrant("Rolf", "random")]
    opened = opening("Cup", field, "swiss", pack, check_in=60_000)
    append, written = journal.append, set()

    async def crash_after_a_new_subject(subject, *args, **options):
        stored = await append(subject, *args, **options)
        if (write := (subject, b'"kind":"paired"' in args[0])) not in written:
            written.add(write)
            raise Crash
        return stored

    async def make(fresh):
        if key or not await journal.subjects("tournament.*"):
            await fresh.open(opened, pack, {"Ann": "u1"}, key)
        cup = await fresh.pair(tournament_id("Cup"), command=command_for("first", b""))
        return cup, await fresh.add_tokens(cup, cup.round())

    # One player at a time, so that no write of a crashed attempt is still under way.
    monkeypatch.setattr(entrants, "AT_ONCE", 1)
    monkeypatch.setattr(journal, "append", crash_after_a_new_subject)
    for crashes in count():
        assert crashes < 50
        with suppress(Crash):
            cup, tokens = await make(another(director))
            break
    assert crashes > 12
    players = [await director.referee.players.get(p.player) for p in cup.active if p.player]
    assert [(p.name, p.ref) for p in players] == [("Ann", "u1"), ("Bob", None), ("Cy", None)]
    assert len(await journal.subjects("player.*")) == 3
    assert cup.length == 2
    assert await stored_games(director) == {table.games[0] for table in cup.open_tables}
    seats = Seats(journal)
    assert sorted([await seats.holder(t.game, t.token) for t in tokens]) == ["Ann", "Bob", "Cy"]
    assert await seats.bots(cup.round().table_of("Rolf").games[0]) == {"Rolf": "random"}


async def test_two_runs_at_once_make_one_tournament(director):
    cup = await open_cup(director, "A:random B:random C:random", rounds=2)
    runs = [Run(each, cup.id).to_the_end() for each in (director, another(director))]
    one, other = await asyncio.gather(*runs)
    assert one.head == other.head
    assert (one.length, len(await stored_games(director))) == (5, 2)


async def test_a_mirrored_deal_is_sealed_until_all_its_games_have_ended(director):
    cup = await open_cup(director, "Ann Bob", mirrored=True)
    first, second = (await director.pair(cup.id)).open_tables[0].games
    referee = director.referee
    logs = [await referee.load(game) for game in (first, second)]
    one, other = (r.body.deal for log in logs for r in log.records if isinstance(r.body, Dealt))
    assert (one.order, other.order) == (("Ann", "Bob"), ("Bob", "Ann"))
    assert (one.market, one.objectives) == (other.market, other.objectives)

    async def exported():
        await director.catch_up(cup.id)
        return zipfile.ZipFile(io.BytesIO(await write_archive(director, cup.id)))

    await referee.resign(first, "Bob")
    with pytest.raises(Forbidden):
        await referee.check_released(logs[0])
    early = await exported()
    assert not any(logs[0].table.created.secret.encode() in early.read(n) for n in early.namelist())
    await referee.resign(second, "Bob")
    assert {f"games/{first}.jsonl", f"games/{second}.jsonl"} < set((await exported()).namelist())


async def test_a_no_show_ends_a_game_of_two_and_forfeits_a_larger_one(director):
    cup = await open_cup(director, "A B C D E", table=3, rounds=1)
    three, two = (await director.pair(cup.id)).open_tables
    for table in (three, two):
        await director.decide(cup.id, lambda t, name=table.players[0]: rulings.no_show(t, name))
    assert (await director.referee.load(two.games[0])).table.aborted == "the table was forfeited"
    log = await director.referee.load(three.games[0])
    assert sum(isinstance(record.body, Forfeited) for record in log.records) == 1
    while log.table.state.player.name != three.players[2]:
        await director.referee.move(log.id, str(default_move(log.table.state)))
        log = await director.referee.load(log.id)
    await director.referee.resign(log.id, three.players[1])
    won = points(await director.catch_up(cup.id))
    assert [won[name] for name in (*three.players, *two.players)] == [0, 6, 12, 0, 12]


async def test_a_game_that_has_ended_can_only_be_corrected(director):
    cup = await open_cup(director, "Ann Bob")
    await director.referee.resign((await director.pair(cup.id)).open_tables[0].games[0], "Ann")
    with pytest.raises(Conflict, match="already has a result"):
        await director.decide(cup.id, lambda t: rulings.cardboard_result(t, {"Ann": 2, "Bob": 1}))


async def test_an_aborted_or_damaged_game_waits_for_a_ruling(director):
    cup = await open_cup(director, "A:random B:random C:random D:random", rounds=1)
    aborted, damaged = (await director.pair(cup.id)).open_tables
    await director.referee.abort(aborted.games[0], "power cut")
    journal, subject = director.referee.journal, f"game.{damaged.games[0]}"
    await journal.append(subject, b"{", after=(await journal.last(subject)).sequence)
    assert len((await Run(director, cup.id).to_the_end()).open_tables) == 2
    for table in (aborted, damaged):
        scores = dict.fromkeys(table.players, 0)
        await director.decide(cup.id, lambda t, s=scores: rulings.correction(t, 1, s, None, "void"))
    assert points(await director.find("Cup")) == dict.fromkeys("ABCD", 6)


async def test_the_clock_ends_the_game_of_someone_who_never_moves(director):
    cup = await open_cup(director, "Ann Bob:greedy", rounds=1)
    await director.decide(cup.id, lambda _: ClockSet(Clock(60_000)))
    now = director.referee.now()
    director.referee.now = lambda: now
    (game,) = (await director.pair(cup.id)).open_tables[0].games
    now += 60_001
    assert points(await Run(director, cup.id).to_the_end()) == {"Bob": 12, "Ann": 0}
    assert (await director.referee.load(game)).table.created.setup.clock == Clock(60_000)


async def test_the_clocks_of_bots_do_not_run_before_they_play(director):
    cup = await open_cup(director, "A:random B:random", clock=Clock(600_000))
    await director.pair(cup.id)
    assert not await stored_games(director)
    assert status(await Run(director, cup.id).to_the_end()) == "finished"


async def test_a_run_waits_for_people_only_when_asked(director):
    cup = await open_cup(director, "Ann Bob:random", rounds=1)
    (table,) = (await Run(director, cup.id).to_the_end()).open_tables
    waiting = asyncio.create_task(Run(another(director), cup.id, wait=True).to_the_end())
    await play_seats(director.referee, table.games[0], {"Ann": "random"})
    while (await director.referee.load(table.games[0])).table.moves < 3:
        await asyncio.sleep(0.02)
    await director.referee.resign(table.games[0], "Ann")
    assert points(await waiting) == {"Bob": 12, "Ann": 0}


async def test_a_new_link_ends_only_that_players_old_one(director):
    cup = await open_cup(director, "Ann Bob Cy:greedy", table=3)
    old = await director.issue_tokens(await director.pair(cup.id))
    (new,) = await director.issue_tokens(await director.find("Cup"), ["ann"])
    seats = Seats(director.referee.journal)
    holders = [await seats.holder(each.game, each.token) for each in (*old, new)]
    assert holders == [None, "Bob", "Ann"]


async def test_a_decision_that_is_sent_twice_is_recorded_once(director):
    cup = await open_cup(director, "Ann Bob")

    def penalise(tournament):
        return rulings.penalty(tournament, "Ann", 3, "late")

    for each in (director, another(director)):
        assert points(await each.decide(cup.id, penalise, command_for("k", b"3")))["Ann"] == -3
    with pytest.raises(Conflict, match="already used"):
        await director.decide(cup.id, penalise, command_for("k", b"4"))
