"""Pauses, added time, outages, check-in and forfeits, each followed by an audit."""

import random

import pytest
from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import default_move
from littletown.aggregate.views.view import view
from littletown.events import Conflict, InvalidInput, LittleTownError
from littletown.events.records import OPERATOR, REFEREE, Clock, Outage, Resumed, TimeAdded
from littletown.projections.difference import difference
from littletown.services.audit import audit
from littletown.services.files.exports import write_export
from littletown.services.files.scoresheets.writer import write_scoresheet

PACK = default_pack("base")
ID = "1" * 12


def game(names=("Ada", "Bo"), **terms):
    setup = replace(set_up(PACK, names, fixed_order=True), clock=Clock(1000))
    return Log.create("a" * 12, setup, PACK, "b" * 64, **terms)


def kinds(log):
    assert audit(log).failure is None
    return [record.body.__struct_config__.tag for record in log.records]


def test_no_time_runs_and_nobody_moves_in_a_pause():
    log = game()
    log.write(procedure.pausing(log.table), 300)
    log.settle(9000)
    seen = view(log.table)
    assert (seen.paused, seen.deadline, seen.players[0].time_left) == (True, None, 700)
    with pytest.raises(Conflict, match="paused"):
        log.play(default_move(log.table.state))
    log.write(procedure.adding_time(log.table, "Ada", 50), 9000)
    log.write(procedure.resuming(log.table), 10_000)
    assert log.table.deadline == 10_750
    assert kinds(log)[2:] == ["paused", "time_added", "resumed"]
    assert [record.format for record in log.records] == [None, None, 2, None, None]


@pytest.mark.parametrize(
    ("since", "deadline"), [(400, 5600), (-7, 6000), (1200, 5000), (9999, 5000)]
)
def test_an_outage_gives_back_only_its_own_time(since, deadline):
    log = game()
    log.write(procedure.giving_back(log.table, since, 5000), 5000)
    assert log.table.deadline == deadline
    log.settle(5000)
    assert ("timed_out" in kinds(log)) == (deadline == 5000)


def test_an_accepted_loss_costs_no_time():
    log = game()
    log.play(default_move(log.table.state), 200)
    log.write(procedure.accepting_loss(log.table, "the disk failed"), 50_000)
    assert (log.table.deadline, kinds(log)[-1]) == (50_800, "loss_accepted")


def test_the_time_charged_is_the_time_in_which_the_player_could_move():
    for seed in range(50):
        chance, log, now, charged = random.Random(seed), game(), 0, 0
        for _ in range(12):
            step = chance.randrange(80)
            now, charged = now + step, charged + step
            since, now = now, now + chance.randrange(5000)
            if chance.random() < 0.5:
                log.write(procedure.pausing(log.table), since)
                log.write(procedure.resuming(log.table), now)
            else:
                log.write(procedure.giving_back(log.table, since, now), now)
            assert log.table.deadline == now + 1000 - charged
        assert "timed_out" not in kinds(log)


@pytest.mark.parametrize(
    ("act", "time", "code"),
    [
        ((REFEREE, Outage(600)), 500, "wrong-field"),
        ((OPERATOR, Outage(100)), 500, "wrong-actor"),
        ((OPERATOR, TimeAdded("Ada", 0)), 500, "not-allowed"),
        ((OPERATOR, TimeAdded("Ada", 9000)), 1000, "owed-record"),
        (procedure.pausing(game().table), 1000, "owed-record"),
    ],
)
def test_a_clock_record_that_the_referee_would_not_write_fails(act, time, code):
    log = game()
    log.write(act, time)
    assert audit(log).failure.code == code


def test_a_move_in_a_pause_fails():
    log = game()
    move = procedure.moving(log.table, default_move(log.table.state))
    for act in (procedure.pausing(log.table), move, (OPERATOR, Resumed())):
        log.write(act)
    assert (audit(log).failure.code, audit(log).failure.seq) == ("not-allowed", 3)


def test_a_check_in_that_nobody_comes_to_is_aborted():
    log = game(check_in=500)
    log.settle(499)
    assert view(log.table).check_in_deadline == 500
    log.settle(500)
    assert kinds(log) == ["created", "aborted", "sealed"]


def test_no_shows_forfeit_and_a_pause_or_outage_holds_the_check_in():
    log = game(["Ada", "Bo", "Cy"], check_in=500)
    log.write(procedure.joining(log.table, "Bo", ""), 50)
    log.write(procedure.pausing(log.table), 100)
    log.write(procedure.resuming(log.table), 1000)
    log.write(procedure.giving_back(log.table, 1100, 3000), 3000)
    assert log.table.check_in_deadline == 3300
    log.settle(3300)
    assert kinds(log)[5:] == ["dealt", "forfeited", "forfeited", "sealed"]
    seen = view(log.table)
    assert seen.winners == ["Bo"]
    assert [(p.joined, p.forfeited) for p in seen.players] == [(0, 1), (1, 0), (0, 1)]
    assert audit(log).on_trust.no_shows == 2
    fork = log.fork(0, "f" * 12)
    fork.settle(9000)
    assert kinds(fork)[-1] == "forked"


def test_a_forfeit_has_no_scoresheet_and_is_a_difference_in_play():
    log = game(["Ada", "Bo", "Cy"])
    log.write(procedure.forfeiting(log.table, "Cy", "left"))
    with pytest.raises(InvalidInput, match="Cy forfeited"):
        write_scoresheet(log)
    assert not difference(log, log.prefix(2)).same_play


@pytest.mark.parametrize(
    "terms", [{"private": True}, {"players": {"Bo": ID}}, {"metadata": {"a": ""}}, {"check_in": 1}]
)
def test_each_new_term_needs_format_2_and_an_empty_one_does_not(terms):
    assert write_export(game(**terms)).startswith(b'{"format":2,')
    assert game(players={}, metadata={}).lines == game().lines
    assert write_export(game()).startswith(b'{"format":1,')


@pytest.mark.parametrize(
    "terms",
    [
        {"players": {"Cy": ID}},
        {"players": {"Ada": "me"}},
        {"players": {"Ada": ID, "Bo": ID}},
        {"metadata": {"": "a"}},
        {"metadata": {"a": "b\n"}},
        {"metadata": {"a": "b" * 201}},
        {"metadata": dict.fromkeys("abcdefghijklmnopq", "")},
        {"check_in": 0},
    ],
)
def test_bad_terms_are_refused(terms):
    with pytest.raises(LittleTownError) as refused:
        game(**terms)
    assert type(refused.value) is InvalidInput


def test_a_fork_says_who_made_it_and_keeps_only_its_parents_privacy():
    parent = game(players={"Bo": ID}, metadata={"a": "b"}, private=True)
    seen = view(parent.fork(0, "f" * 12, by=ID, players={"Ada": ID}).table)
    assert (seen.private, seen.metadata, seen.forked.by) == (True, {}, ID)
    assert [player.player for player in seen.players] == [ID, None]
    for visitor, format in ((False, 1), (True, 2)):
        fork = game().fork(0, "f" * 12, visitor=visitor)
        assert (fork.table.format, view(fork.table).forked.visitor) == (format, visitor)
        assert kinds(fork)[-1] == "forked"
