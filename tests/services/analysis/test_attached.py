from littletown.aggregate.rules import legal_moves
from littletown.projections.rows import ReviewRow
from littletown.services.analysis.attached import attach
from littletown.services.analysis.parquet import write_parquet
from tests.games import random_log
from tests.services.analysis.asking import open_tables, rows, save


def test_attached_rows_show_only_beside_their_own_finished_log(settings, tmp_path):
    log, running, empty = random_log(1), random_log(2, moves=5), random_log(3)
    rival = log.prefix(5)
    while rival.table.status == "playing":
        rival.play(legal_moves(rival.table.state)[-1])
    for each in (log, running, empty):
        save(tmp_path / "games", each)
    save(tmp_path / "rival", rival)

    def losses(folder):
        with open_tables(settings, tmp_path / folder) as tables:
            if folder == "games":
                write_parquet(tables.database, tmp_path / "tables")
            return rows(tables, "SELECT game, loss FROM reviews")

    assert losses("games") == []
    attach(settings.data_dir, "reviews", empty, 1, [])
    for each, loss in ((log, 1), (log, 2), (running, 3)):
        row = ReviewRow(each.id, 1, 1, 1, "Red", "turn", loss, False, None)
        attach(settings.data_dir, "reviews", each, 1, [row])
    assert losses("games") == losses("tables") == [(log.id, 2)]
    assert losses("rival") == []
