import subprocess

from tests.commands import LITTLETOWN, run, run_json
from tests.games import DATA

FORMAT_1 = DATA / "backups/format-1.gz"


def test_the_first_format_is_still_restored(tmp_path):
    said = run("restore", FORMAT_1).stderr
    assert "Restored 5 games, 1 tournament and 2 packs" in said
    assert "Before you serve, put the key" in said
    findings = {each["code"]: each["text"] for each in run_json("doctor", "--games")}
    assert findings["games"].endswith(": 5")
    run("tournament", "export", "Cup", "-o", tmp_path / "cup.zip")
    run("verify", tmp_path / "cup.zip")
    taken = subprocess.run([*LITTLETOWN, "backup", "-"], capture_output=True, check=True)
    checked = subprocess.run(
        [*LITTLETOWN, "restore", "-", "--check"], input=taken.stdout, capture_output=True
    )
    assert b"whole: 5 games, 1 tournament and 2 packs" in checked.stderr


def test_a_bad_file_is_refused_before_a_store_is_made(tmp_path, settings):
    (cut := tmp_path / "cut").write_bytes(FORMAT_1.read_bytes()[:-9])
    assert f"{cut}: the backup is cut off" in run("restore", cut, code=1).stderr
    assert "no such file" in run("restore", tmp_path / "missing", code=1).stderr
    assert "`import`" in run("restore", next((DATA / "games").glob("*.txt")), code=1).stderr
    assert list(settings.data_dir.iterdir()) == []
