import shutil
import zipfile

from littletown.services.files.exports import write_export
from littletown.services.files.games import read_game
from tests.commands import run, run_json
from tests.games import DATA, REFERENCE

SHEET = """players: =1+1, [bold]x
=1+1: gather B2
"""


def test_an_empty_store_gives_an_empty_result_and_a_hint():
    done = run("sql", "FROM games", "--json")
    assert done.stdout == "[]\n"
    assert "littletown demo" in done.stderr
    assert run_json("stats")["games"] == 0


def test_names_stay_text_and_damaged_logs_are_counted(tmp_path):
    (tmp_path / "game.txt").write_text(SHEET)
    (tmp_path / "torn.jsonl").write_text('{"format":1')
    query = "SELECT name, chr(27) AS code FROM players ORDER BY seat"
    done = run("sql", query, "--from", tmp_path)
    assert done.stdout.split()[4:] == ["=1+1", "?", "[bold]x", "?"]
    assert "torn.jsonl" in done.stderr
    assert "1 game; 1 damaged log left out" in done.stderr
    done = run("sql", "-", "--csv", "--from", tmp_path, input="SELECT min(name) AS n FROM players")
    assert done.stdout == 'n\n"\'=1+1"\n'


def test_sql_and_verify_find_the_same_games_in_a_folder(tmp_path):
    folder = tmp_path / "games"
    folder.mkdir()
    shutil.copy(DATA / "tournaments" / "format-1.zip", folder / "cup.archive")
    for number, name in enumerate(["one.ndjson", "two.log"]):
        (folder / name).write_bytes(write_export(read_game(REFERENCE[number])))
    shutil.copy(REFERENCE[0].with_suffix(".json"), folder)
    with zipfile.ZipFile(folder / "entrants.xlsx", "w") as workbook:
        workbook.writestr("sheet.xml", "")
    audited = run_json("verify", folder, "--jobs", "1")
    (archive,) = audited["archives"]
    assert len(audited["games"]) == 2
    done = run("sql", "SELECT count(*) AS n FROM games", "--csv", "--from", folder)
    assert (done.stdout, done.stderr) == (f"n\n{archive['games'] + 2}\n", "")


def test_a_scoresheets_warning_is_printed_once_on_every_run(tmp_path):
    lines = (DATA / "games" / "base-4b.txt").read_text().splitlines(keepends=True)
    sheet = tmp_path / "club.txt"
    sheet.write_text("".join(line for line in lines if not line.startswith("objectives")))
    for command in (("sql", "FROM games"), ("stats",)):
        (warning,) = run(*command, "--json", "--from", tmp_path).stderr.splitlines()
        assert warning.startswith(f"Warning: {sheet}: ")
        assert "objectives" in warning


def test_wrong_sql_gets_duckdbs_message_and_the_tables():
    done = run("sql", "SELECT scor FROM players", "--json", "--from", REFERENCE[0], code=1)
    assert done.stdout == ""
    assert '"scor" not found' in done.stderr
    assert "games, players, moves" in done.stderr


def test_from_the_store_to_parquet_to_a_report(tmp_path):
    first, _ = run("import", *REFERENCE[:2]).stdout.split()
    run("export", "--format", "parquet", code=2)
    run("export", "--format", "parquet", "-o", tmp_path / "all")
    run("export", first[:8], "--format", "parquet", "-o", tmp_path / "one")
    assert run_json("sql", "SELECT DISTINCT game FROM moves", "--from", tmp_path / "one") == [
        {"game": first}
    ]
    report = tmp_path / "report.html"
    assert run_json("stats", "--from", tmp_path / "all", "--html", report)["games"] == 2
    assert "Which buildings win?" in report.read_text(encoding="utf-8")
    shutil.rmtree(tmp_path / "all")
    assert "no file or folder" in run("stats", "--from", tmp_path / "all", code=1).stderr
    assert "Does the first seat win more?" in run("stats").stdout
