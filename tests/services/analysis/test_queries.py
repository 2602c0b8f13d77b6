import csv
import io
import json
import re
from pathlib import Path

import pytest

from littletown.events.errors import InvalidInput
from littletown.services.analysis.derived import DERIVED, create_derived
from littletown.services.analysis.queries import ask, write_json, write_spreadsheet
from littletown.services.analysis.schema import ATTACHED, TABLES, connect, no_rows
from tests.games import DATA, random_log
from tests.services.analysis.asking import dump, open_tables, save

PAGE = (Path(__file__).parents[3] / "docs/analysis.md").read_text(encoding="utf-8")


@pytest.fixture
def database(tmp_path):
    with connect(tmp_path) as database:
        yield database


def written(write, database, query):
    out = io.StringIO()
    write(out, ask(database, query))
    return out.getvalue()


def as_json(database, query):
    return json.loads(written(write_json, database, query), parse_constant=pytest.fail)


def test_json_and_csv_hold_every_type_that_duckdb_has(database):
    low, _, empty = as_json(database, "FROM test_all_types()")
    assert low["hugeint"] == -(2**127)
    assert set(empty.values()) == {None}
    text = written(write_spreadsheet, database, "FROM test_all_types()")
    assert [len(row) for row in csv.reader(io.StringIO(text.replace("\0", "")))] == [len(low)] * 4


def test_values_keep_their_meaning_and_columns_of_one_name_all_stay(database):
    query = """SELECT 1.50 AS a, 'nan'::DOUBLE AS a, INTERVAL 2 MINUTE AS a_1, 'hi'::BLOB AS b,
        TIMESTAMP '2030-01-02 03:04:05' AS t, MAP {1: [2]} AS m"""
    assert as_json(database, query) == [
        {
            "a": 1.5,
            "a_2": None,
            "a_1": 120,
            "b": "6869",
            "t": "2030-01-02T03:04:05",
            "m": {"1": [2]},
        }
    ]
    assert as_json(database, "SELECT 1 WHERE false") == []
    assert as_json(database, "CREATE TABLE t AS SELECT 7 AS n; FROM t") == [{"n": 7}]
    assert as_json(database, "PIVOT t ON n USING count(*)") == [{"7": 1}]


@pytest.mark.parametrize("query", ["SELEC 1", "FROM gamez", "", "-- nothing", "SELECT 'a'::INT"])
def test_wrong_sql_gets_the_list_of_tables(database, query):
    with pytest.raises(InvalidInput, match="games, players, moves, facts"):
        as_json(database, query)


def test_no_extension_is_installed_or_loaded(database):
    names = "'autoinstall_known_extensions', 'autoload_known_extensions'"
    found = as_json(database, f"SELECT value FROM duckdb_settings() WHERE name IN ({names})")
    assert found == [{"value": "false"}] * 2
    # The path is of no file, so nothing would be fetched even if the refusal were gone.
    with pytest.raises(InvalidInput, match="no extension"):
        ask(database, "SELECT 1; INSTALL './none.duckdb_extension'")


def test_no_statement_changes_the_tables(settings, tmp_path):
    path = save(tmp_path, random_log(1))
    with open_tables(settings, path) as tables:
        before = dump(tables)
        for query in (
            "DROP TABLE games",
            "DELETE FROM moves",
            "INSERT INTO players FROM players",
            "UPDATE players SET score = 0",
        ):
            with pytest.raises(InvalidInput, match="read-only"):
                ask(tables.database, query)
        ask(tables.database, "DROP VIEW games")
    with open_tables(settings, path) as tables:
        assert (tables.read, dump(tables)) == (0, before)
        (cached,) = settings.data_dir.rglob("players.parquet")
        ask(tables.database, f"COPY (FROM players LIMIT 1) TO '{cached}'")
    with open_tables(settings, path) as tables:
        assert (tables.read, dump(tables)) == (1, before)


def test_the_manuals_queries_give_what_it_shows(settings):
    examples = re.findall(r"```sql\n(.*?)```\s+```csv\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == 5
    with open_tables(settings, DATA / "games") as tables:
        for query, answer in examples:
            assert written(write_spreadsheet, tables.database, query) == answer


def test_the_manual_has_every_column(database):
    for table in (*TABLES, *ATTACHED):
        database.execute(f"CREATE VIEW {table} AS {no_rows(table)}")
    create_derived(database)
    for table in (*TABLES, *DERIVED, *ATTACHED):
        columns = ask(database, f"FROM {table}").columns
        section = PAGE.split(f"### `{table}`")[1].split("\n#")[0]
        first_cells = " ".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE))
        assert re.findall(r"`(\w+)`", first_cells) == [c for c in columns if c != "game"]
