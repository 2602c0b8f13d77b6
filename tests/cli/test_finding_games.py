"""Every command that takes many games finds the same ones."""

import json
import shutil

from tests.commands import run, run_json
from tests.games import DATA
from tests.services.audit.forging import LOGS, stored, stored_log

QUICK = "--playouts", 2, "--top", 0, "--jobs", 1


def test_all_commands_see_the_same_games(tmp_path):
    folder = tmp_path / "games"
    folder.mkdir()
    cut = stored("clocked")[:-40]
    (folder / "all.jsonl").write_bytes(stored("unfinished") + cut + stored("standard"))
    (folder / "link.jsonl").symlink_to(LOGS / "forked.jsonl")
    (folder / "again.jsonl").symlink_to("all.jsonl")
    (folder / "loop").symlink_to(".")
    ids = [stored_log(name).id for name in ("unfinished", "standard", "forked")]
    damaged = f"{folder / 'all.jsonl'} (game 2)"

    reports = run_json("verify", folder, code=1)["games"]
    assert [report["game"] for report in reports if report["ok"]] == ids
    assert [report["source"] for report in reports if not report["ok"]] == [damaged]
    imported = run("import", folder, code=1)
    assert imported.stdout.split() == ids
    reviewed = run("review", folder, "--as", "Red", "--json", *QUICK, code=1)
    assert [json.loads(line)["game"] for line in reviewed.stdout.splitlines()] == ids
    for _ in range(2):
        asked = run("sql", "SELECT game FROM games ORDER BY 1", "--json", "--from", folder)
        assert [row["game"] for row in json.loads(asked.stdout)] == sorted(ids)
    for result in (imported, reviewed, asked):
        assert f"{damaged}: record " in result.stderr


def test_an_archive_is_imported_packed_or_not(tmp_path):
    archive = DATA / "tournaments" / "format-1.zip"
    shutil.unpack_archive(archive, tmp_path / "cup")
    ids = sorted(path.stem for path in (tmp_path / "cup" / "games").iterdir())
    assert sorted(run("import", archive, tmp_path / "cup").stdout.split()) == sorted(ids * 2)
