import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def check(tmp_path):
    """Runs the independent checker on an export, and gives what it printed."""
    node = shutil.which("node") or pytest.skip("the independent checker needs Node")

    def run(data, *pins):
        (tmp_path / "game.jsonl").write_bytes(data)
        command = [node, ROOT / "scripts" / "check-log.mjs", tmp_path / "game.jsonl", *pins]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == (0 if done.stdout.startswith("passed") else 1)
        return done.stdout + done.stderr

    return run
