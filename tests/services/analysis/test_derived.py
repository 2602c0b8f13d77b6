import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.services.analysis.parquet import write_parquet
from littletown.services.analysis.schema import literal
from tests.games import DATA, REFERENCE, expected, random_log
from tests.services.analysis.asking import open_tables, rows, save

HOLDINGS = "[score, coins, wood, stone, fish, wheat]"


def test_positions_are_the_reference_games_holdings_at_every_move(settings):
    with open_tables(settings, DATA / "games") as tables:
        found = rows(
            tables,
            f"""SELECT list(seats ORDER BY move) FROM (
                SELECT game, move, list({HOLDINGS} ORDER BY seat) AS seats
                FROM positions GROUP BY ALL
            ) GROUP BY game""",
        )
        purses = "SELECT game, seat, sum(coins), sum({}) FROM {} GROUP BY ALL ORDER BY ALL"
        assert rows(tables, purses.format("points", "ledger")) == rows(
            tables, purses.format("score", "players")
        )
        starts = f"SELECT DISTINCT {HOLDINGS.replace('score', 'points')} FROM ledger WHERE fact = 0"
        assert rows(tables, starts) == [([0, 3, 0, 0, 0, 0],)]
    assert len(found) == 20
    assert sorted(game for (game,) in found) == sorted(
        [[[0, 3, 0, 0, 0, 0]] * len(game["players"]), *(move["after"] for move in game["moves"])]
        for game in map(expected, REFERENCE)
    )


def test_positions_of_a_fork_a_resigned_game_and_games_not_begun(settings, tmp_path):
    resigned = random_log(1, "standard", 3, moves=60)
    fork = resigned.fork(40, "f" * 12)
    for _ in range(20):
        fork.play(legal_moves(fork.table.state)[-1])
    for player in resigned.table.state.players[:2]:
        resigned.write(procedure.resigning(resigned.table, player.name))
        resigned.settle()
    dealt = random_log(2, moves=0)
    setup = set_up(dealt.pack, ["A", "B"], "base")
    waiting = Log.create("c" * 12, setup, dealt.pack, "0" * 64, waits=True)
    for log in (resigned, fork, dealt, waiting):
        save(tmp_path, log)
    with open_tables(settings, tmp_path) as tables:
        assert rows(
            tables, f"SELECT game, move, seat, name, {HOLDINGS} FROM positions ORDER BY ALL"
        ) == sorted(
            (log.id, move, seat, each.name, [each.score, each.stock.coins, *each.stock.counts])
            for log, first in ((resigned, 0), (fork, 40), (dealt, 0))
            for move in range(first, log.table.moves + 1)
            for seat, each in enumerate(log.at(move).state.players, 1)
        )


@pytest.mark.parametrize("released", [False, True])
def test_parquet_has_positions_even_if_a_release_wrote_it(settings, tmp_path, released):
    save(tmp_path / "logs", random_log(1, "advanced"))
    folder = tmp_path / "tables"
    with open_tables(settings, tmp_path / "logs") as tables:
        write_parquet(tables.database, folder)
        positions = rows(tables, "FROM positions ORDER BY ALL")
        assert (
            rows(tables, f"FROM {literal(folder / 'positions.parquet')} ORDER BY ALL") == positions
        )
        if released:
            for table in ("positions", "ledger", "profiles"):
                (folder / f"{table}.parquet").unlink()
            for table, column in (("moves", "thinking_ms"), ("offers", "name")):
                target = literal(folder / f"{table}.parquet")
                rows(tables, f"COPY (SELECT * EXCLUDE {column} FROM {table}) TO {target}")
    with open_tables(settings, folder) as tables:
        assert rows(tables, "FROM positions ORDER BY ALL") == positions
        assert rows(tables, "SELECT max(thinking_ms) FROM moves") == [(None if released else 1000,)]
