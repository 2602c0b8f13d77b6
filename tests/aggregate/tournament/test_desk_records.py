"""Renaming, taking back, pairing by hand and pausing, in both versions of the regulations."""

import pytest
from msgspec.structs import replace

from littletown.aggregate.tournament.chain import first_record, replay
from littletown.aggregate.tournament.pairing import pair_round
from littletown.events import Conflict, DamagedLog, InvalidInput, LittleTownError
from littletown.events.tournament import Entered, Entrant, Left, Missed, Opened, Terms
from littletown.projections.rulings import rulings as listed
from littletown.projections.standings import standings
from littletown.services.tournaments import rulings
from tests.aggregate.tournament.desk import Desk

both_versions = pytest.mark.parametrize("version", [1, 2])
every_system = pytest.mark.parametrize("system", ["swiss", "round-robin", "knockout"])


def seats(paired):
    return [table.players for table in paired.tables], paired.byes


@both_versions
@every_system
def test_a_renaming_changes_nothing_but_the_name(version, system):
    plain, renamed = (Desk(7, system, rounds=3, version=version) for _ in range(2))
    plain.finish()
    for paired in renamed.rounds():
        if paired.round == 2:
            for old in list(renamed.state.players):
                renamed.add(rulings.renaming(renamed.state, old.lower(), f"{old} Quill"))
    expected = [replace(row, name=f"{row.name} Quill") for row in standings(plain.state)]
    assert standings(replay(renamed.lines)) == expected
    assert (plain.state.format, renamed.state.format) == (1, 2)
    assert "P0 was renamed P0 Quill" in [each.text for each in listed(renamed.state)]


def test_a_name_in_use_is_refused_but_its_case_can_be_mended():
    desk = Desk(["ada", "Bo"], rounds=1)
    with pytest.raises(Conflict, match="Bo is already in Cup"):
        desk.add(rulings.renaming(desk.state, "ada", "BO"))
    desk.add(rulings.renaming(desk.state, "ada", "Ada"))
    assert list(desk.state.players) == ["Ada", "Bo"]


@both_versions
@every_system
@pytest.mark.parametrize("after", [0, 1])
def test_a_pairing_that_is_taken_back_leaves_no_trace_but_new_game_ids(version, system, after):
    desk = Desk(7, system, rounds=3, version=version)
    for _ in range(after):
        desk.pair()
        desk.settle()
    before, first = standings(desk.state), desk.pair()
    desk.add(Missed(first.round, first.tables[0].players[0]))
    desk.add(rulings.taking_back(desk.state, "too early"))
    assert standings(desk.state) == before
    second = desk.pair()
    assert seats(second) == seats(first)
    assert not {t.games for t in first.tables} & {t.games for t in second.tables}
    assert replay(desk.lines).head == desk.state.head


def test_a_pairing_with_a_result_stands():
    desk = Desk(4, rounds=2)
    desk.pair()
    desk.report(1, P0=2, P3=1)
    with pytest.raises(Conflict, match="table 1 of round 1 has been played"):
        desk.add(rulings.taking_back(desk.state, "oops"))


@both_versions
@every_system
def test_a_round_paired_by_hand_is_listed_and_play_goes_on(version, system):
    desk = Desk(5, system, rounds=5, version=version)
    desk.add(rulings.hand_pairing(desk.state, [["p1", "P0"], ["P2", "P4"]], ["P3"], "siblings"))
    desk.settle()
    desk.finish()
    assert listed(replay(desk.lines))[0].text == "round 1 was paired by hand: siblings"


@pytest.mark.parametrize(
    ("tables", "byes", "cause"),
    [
        (["P0 P1"], "", "give a table or a bye to P2, P3"),
        (["P0 P1", "P2 P3"], "P3", "P3 can't have a bye"),
        (["P0 P1", "P2 P0"], "P3", "P0 is seated twice"),
        (["P0 P1 P2"], "P3", "each with 2 players"),
        ([], "P0 P1 P2 P3", "a round needs tables"),
        (["P0 P1", "P2 P4"], "P3", "P4 has withdrawn"),
        (["P0 P1", "P2 P9"], "", "is not in Cup"),
    ],
)
def test_a_slip_in_a_pairing_by_hand_is_refused(tables, byes, cause):
    desk = Desk(5, rounds=2)
    desk.add(Left("P4"))
    with pytest.raises(LittleTownError, match=cause):
        desk.add(rulings.hand_pairing(desk.state, [t.split() for t in tables], byes.split(), "x"))


def test_a_pairing_by_rule_has_no_reason():
    desk = Desk(4, rounds=1)
    desk.add(replace(pair_round(desk.state), reason="trust me"))
    with pytest.raises(DamagedLog, match="not paired by rule"):
        replay(desk.lines)


def test_only_a_running_round_is_paused_and_only_a_paused_one_resumed():
    desk = Desk(2, rounds=2)
    desk.pair()
    with pytest.raises(Conflict, match="not paused"):
        desk.add(rulings.resumption(desk.state))
    desk.add(rulings.pause(desk.state, "fire alarm"))
    with pytest.raises(Conflict, match="already paused"):
        desk.add(rulings.pause(desk.state))
    desk.settle()
    with pytest.raises(Conflict, match="is over"):
        desk.add(rulings.resumption(desk.state))
    desk.pair()
    assert not desk.state.paused


def test_player_ids_and_check_in_need_format_2():
    assert Desk(2, rounds=1, version=2).state.format == 1
    assert replay(Desk(2, rounds=1, check_in=1000).lines).format == 2
    desk = Desk(2, rounds=1)
    desk.add(Entered(Entrant("Ada", player="a" * 12)))
    assert replay(desk.lines).format == 2
    with pytest.raises(InvalidInput, match="Ada and Bo are the same player"):
        desk.add(Entered(Entrant("Bo", player="a" * 12)))


@pytest.mark.parametrize("terms", [{"cardboard": True}, {"mirrored": True}, {"check_in": 0}])
def test_a_check_in_that_cannot_work_is_refused(terms):
    terms = Terms("knockout", 2, "base", "0" * 64, "1", **{"check_in": 1000} | terms)
    with pytest.raises(InvalidInput, match="check-in"):
        first_record(Opened(1, 2, "Cup", terms, (Entrant("Ada"), Entrant("Bo"))), 0)
