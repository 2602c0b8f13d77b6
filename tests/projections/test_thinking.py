import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.rules import legal_moves
from littletown.events.records import REFEREE, Outage
from littletown.projections.rows_of_game import game_rows
from littletown.services.files.scoresheets import read_scoresheet
from tests.games import random_log


def times(log):
    return [move.thinking_ms for move in game_rows(log, relatives_ended=True).moves]


def move(log, now):
    log.play(legal_moves(log.table.state)[0], now)


def test_pauses_outages_and_lost_records_are_no_thinking_time():
    log = random_log(1, moves=0)
    move(log, 1000)
    move(log, 3500)
    log.write(procedure.pausing(log.table), 4000)
    log.write(procedure.resuming(log.table), 60_000)
    move(log, 60_200)
    log.write((REFEREE, Outage(61_000)), 90_000)
    move(log, 90_050)
    log.write(procedure.accepting_loss(log.table, "a disk failed"), 200_000)
    move(log, 200_007)
    # The deal has no time, so the first move's is unknown.
    assert times(log) == [None, 2500, 700, 850, 7]

    fork = log.fork(2, "f" * 12, now=500_000)
    move(fork, 500_040)
    assert times(fork) == [40]


@pytest.mark.parametrize("date", ["", "date: 2026-03-01"])
def test_a_scoresheet_has_no_thinking_time_until_it_is_played_on(date):
    log = read_scoresheet(f"players: Red, Blue\n{date}\nRed: gather B2")
    move(log, 1_800_000_000_000)
    move(log, 1_800_000_000_300)
    assert times(log) == [None, None, None, 300]
