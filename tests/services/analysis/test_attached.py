from littletown.aggregate.rules import legal_moves
from littletown.projections.rows import RoundRow
from littletown.services.analysis import schema
from littletown.services.analysis.attached import attach
from littletown.services.analysis.parquet import write_parquet
from tests.games import random_log
from tests.services.analysis.asking import open_tables, rows, save


def test_attached_rows_show_only_beside_their_own_finished_log(settings, tmp_path, monkeypatch):
    monkeypatch.setitem(schema.ATTACHED, "notes", RoundRow)
    monkeypatch.setitem(schema.COLUMNS, "notes", schema.TABLES["rounds"])
    log, running, empty = random_log(1), random_log(2, moves=5), random_log(3)
    rival = log.prefix(5)
    while rival.table.status == "playing":
        rival.play(legal_moves(rival.table.state)[-1])
    for each in (log, running, empty):
        save(tmp_path / "games", each)
    save(tmp_path / "rival", rival)

    def scores(folder):
        with open_tables(settings, tmp_path / folder) as tables:
            if folder == "games":
                write_parquet(tables.database, tmp_path / "tables")
            return rows(tables, "SELECT game, score FROM notes")

    assert scores("games") == []
    attach(settings.data_dir, "notes", empty, [])
    for each, score in ((log, 1), (log, 2), (running, 3)):
        attach(settings.data_dir, "notes", each, [RoundRow(each.id, 1, 1, "Red", score)])
    assert scores("games") == scores("tables") == [(log.id, 2)]
    assert scores("rival") == []
