import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.events import Conflict, Forbidden, IllegalMove, InvalidInput, parse_move
from littletown.events.records import Clock, Result
from littletown.projections.feed import events
from tests.games import NAMES


def new(players=2, clock=None, **options):
    pack = default_pack("base")
    setup = set_up(pack, NAMES[:players], fixed_order=True, clock=clock)
    return Log.create("a" * 12, setup, pack, "b" * 64, **options)


def kinds(log, after):
    return [event.played or event.kind for event in events(log, after)]


def test_a_move_out_of_turn_is_refused():
    with pytest.raises(Forbidden, match="Red's turn"):
        procedure.moving(new().table, parse_move("gather B2"), "Blue")


def test_the_deal_waits_for_every_nonce_and_depends_on_each():
    def dealt(red, blue):
        log = new(waits=True)
        log.write(procedure.joining(log.table, "Blue", blue))
        log.settle()
        with pytest.raises(IllegalMove, match="waiting for Red"):
            log.play("gather B2")
        with pytest.raises(Conflict):
            procedure.joining(log.table, "Blue", "again")
        log.write(procedure.joining(log.table, "Red", red))
        log.settle()
        return log.records[-1].body.deal

    assert dealt("ab", "c") == dealt("ab", "c")
    assert dealt("ab", "c") not in (dealt("a", "bc"), dealt("ab", "d"), dealt("x", "c"))


def test_a_clock_charges_whole_turns_and_adds_the_increment_as_one_starts():
    log = new(clock=Clock(bank=1000, increment=100))
    assert log.table.deadline == 1100
    log.play("gather B2", now=300)
    assert log.table.deadline == 1100
    log.play("end", now=500)
    assert (log.table.banks, log.table.deadline) == ((600, 1100), 1600)
    log.settle(now=1599)
    assert log.table.moves == 2
    log.settle(now=1600)
    assert kinds(log, after=3) == ["timed_out", "gather B5", "end"]
    assert (log.table.moves, log.table.banks, log.table.deadline) == (4, (700, 0), 2300)


def test_the_default_move_takes_the_first_cell_with_the_most_terrain():
    log = new()
    log.write(procedure.faulting(log.table, "it hung"))
    log.settle()
    assert kinds(log, after=1) == ["faulted", "gather B2", "end"]
    assert {record.actor for record in log.records[2:]} == {"referee"}


def test_the_last_player_left_wins_at_once():
    log = new()
    log.play("build wheat-field C2 buy wood")
    log.write(procedure.resigning(log.table, "Red"))
    log.settle()
    red, blue = log.table.sealed.results
    assert (red.place, blue) == (2, Result("Blue", 0, 1))


def test_a_resigned_seat_is_played_by_the_referee_and_comes_last():
    log = new(players=4)
    for name in ("Blue", "Red"):
        log.write(procedure.resigning(log.table, name))
        log.settle()
    assert log.table.state.player.name == "Green"
    log.write(procedure.resigning(log.table, "Gold"))
    assert [result.place for result in procedure.results(log.table)] == [3, 4, 1, 2]


def test_an_aborted_game_has_no_result():
    log = new()
    log.write(procedure.aborting(log.table, "fire alarm"))
    log.settle()
    assert (log.table.status, log.table.sealed.results) == ("finished", ())
    with pytest.raises(IllegalMove, match="fire alarm"):
        log.play("gather B2")


def test_a_game_is_aborted_and_sealed_within_the_limit_on_records(monkeypatch):
    monkeypatch.setattr(procedure, "LAST_FREE_SEQ", 3)
    log = new()
    log.play("gather B2")
    log.play("end")
    assert kinds(log, after=3) == ["aborted", "sealed"]


def test_a_fork_keeps_its_parents_bytes_and_drops_the_clock():
    parent = new(clock=Clock(bank=1000))
    for move in ("gather B2", "end", "gather B5"):
        parent.play(move)
    before = list(parent.lines)
    fork = parent.fork(2, "c" * 12)
    fork.play("gather H2", now=10**6)
    assert (fork.lines[:4], parent.lines) == (before[:4], before)
    assert (fork.id, fork.at(1).game, kinds(fork, 3)) == ("c" * 12,) * 2 + (
        ["forked", "gather H2"],
    )
    with pytest.raises(InvalidInput, match="from 0 to 3"):
        parent.fork(4, "d" * 12)
