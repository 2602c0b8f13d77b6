import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.cli.render.analysis import print_stats
from littletown.services.analysis.report import html_report
from littletown.services.analysis.selection import Filters
from littletown.services.analysis.stats import statistics
from tests.games import REFERENCE
from tests.services.analysis.asking import open_tables, save


def timed_game(id, resigns_at=None):
    """Each seat thinks before it places a worker: Fast for 2 s, and the others for 10 s."""
    pack = default_pack("base")
    setup = set_up(pack, ["Fast", "Slow", "Tired"][: 3 if resigns_at else 2], "base")
    log = Log.create(id * 12, setup, pack, "0" * 64, time=1000)
    while log.table.status == "playing":
        state, now = log.table.state, log.table.time
        if resigns_at and state.round == resigns_at and not state.withdrawn:
            log.write(procedure.resigning(log.table, "Tired"), now)
            log.settle(now)
            continue
        if state.phase == "work" and not state.turn.action:
            now += 2000 if state.player.name == "Fast" else 10_000
        log.play(legal_moves(state)[0], now)
    return log


def test_time_is_counted_by_turn_and_only_where_there_is_some(settings, tmp_path, capsys):
    for log in (timed_game("a"), timed_game("b", resigns_at=2), timed_game("c").prefix(9)):
        save(tmp_path, log)
    (tmp_path / "sheet.txt").write_bytes(REFERENCE[0].read_bytes())
    with open_tables(settings, tmp_path) as tables:
        stats = statistics(tables, Filters())
        assert [each.name for each in statistics(tables, Filters(player="slow")).time.players] == [
            "Slow"
        ]
    time = stats.time
    assert (stats.games, time.games) == (3, 2)
    assert [
        (p.name, p.turn_seconds.n, p.turn_seconds.mean, p.median_seconds) for p in time.players
    ] == [
        ("Fast", 36, 2, 2),
        ("Slow", 36, 10, 10),
        ("Tired", 4, 10, 10),
    ]
    assert time.rounds[3].turn_seconds.mean == pytest.approx(6)
    assert [(p.pace, p.wins.n, p.turn_seconds.mean) for p in time.paces] == [
        ("fastest", 2, 2),
        ("slowest", 3, 10),
    ]
    print_stats(stats, 3)
    for text in (capsys.readouterr().out, html_report(stats)):
        assert "Who takes how long?" in text
        assert "Which openings win?" in text


def test_a_lost_turn_is_counted(settings, tmp_path):
    log = timed_game("a").prefix(2)
    name = log.table.state.player.name
    log.write(procedure.faulting(log.table, "no answer"), 61_000)
    log.settle(61_000)
    while log.table.status == "playing":
        log.play(legal_moves(log.table.state)[0], log.table.time + 100)
    with open_tables(settings, save(tmp_path, log)) as tables:
        players = statistics(tables, Filters()).time.players
    assert [(p.name, p.turns_lost, p.longest_seconds) for p in players if p.turns_lost] == [
        (name, 1, 60)
    ]
