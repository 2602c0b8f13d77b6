"""A stored archive and backup of format 2. Their keys and tokens protect nothing."""

import json
import zipfile

from tests.commands import run, run_json
from tests.games import DATA
from tests.serving import Served

ARCHIVE = DATA / "tournaments" / "format-2.zip"
REFEREE = "c85ca37eb893e690d28c5cb3a25ac29fd0b77381abcd932a59d90f992051e3e8"
ADA = "da5b93ec03c4"
ADAS_KEY = "f2377f278d9ab83afc87d1e6c854077e78d86490b8ae1d81a1d145037e2493a7"
ADAS_TOKEN = f"player-{ADA}-15cc0cfbd26d8f293193d05c9621b596bec3b17ecb570c01"
SIGNED, PRIVATE = "11fe839790b6", "16cdf5eb84d8"


def logs(archive):
    with zipfile.ZipFile(archive) as files:
        return {name: files.read(name) for name in files.namelist() if name.endswith(".jsonl")}


def test_the_archive_passes_its_audit_with_a_players_key_pinned():
    firsts = {name: json.loads(data.splitlines()[0]) for name, data in logs(ARCHIVE).items()}
    assert firsts[f"games/{SIGNED}.jsonl"]["format"] == 2
    assert firsts["tournament.jsonl"]["body"]["format"] == 2
    found = run_json("verify", ARCHIVE, "--key", REFEREE, f"--player={ADA}={ADAS_KEY}")
    assert found["archives"][0]["rulings"] == ["round 1 was paused", "round 1 was resumed"]


def test_the_backup_gives_back_its_players_games_and_tournament(tmp_path, settings):
    run("restore", DATA / "backups" / "format-2.gz")
    run("tournament", "export", "Winter", "-o", tmp_path / "again.zip")
    assert logs(tmp_path / "again.zip") == logs(ARCHIVE)
    with Served(settings.data_dir) as served:
        ada = served.client(ADAS_TOKEN)
        assert [row.game for row in served.client().games()] == [SIGNED]
        assert {row.game for row in ada.games()} == {SIGNED, PRIVATE}
        assert ada.move(PRIVATE, ada.moves(PRIVATE)[0]).move == 1
