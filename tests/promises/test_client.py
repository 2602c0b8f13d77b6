"""Each release's own Python client plays against today's server."""

import json
import os
import subprocess
import sys
from pathlib import Path

from littletown.services import load_game
from tests.commands import run

PROGRAM = Path(__file__).with_name("old_program.py")


def test_a_releases_client_plays_a_whole_game(release, served, tmp_path):
    source = release.unpack("client", tmp_path / "source")
    done = subprocess.run(
        [sys.executable, "-P", PROGRAM, served.url, served.operator, tmp_path],
        env=os.environ | {"PYTHONPATH": str(source)},
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    # Every module came from the archive, and none from today's code.
    assert set(map(Path, seen["files"])) == set(source.rglob("*.py"))

    log = tmp_path / "game.jsonl"
    run("verify", log, "--receipt", tmp_path / "receipts.jsonl", "--key", seen["key"])
    assert load_game(log).finished
    assert load_game(log).scores == seen["scores"]
    assert seen["refusals"] == ["not-empty", "stale"]
    assert seen["listed"] == 3
