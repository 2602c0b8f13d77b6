import ast
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

LEAGUE = Path(__file__).parents[3] / "examples" / "league.py"


def test_the_league_uses_only_public_names():
    for node in ast.walk(ast.parse(LEAGUE.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("littletown"):
            assert {each.name for each in node.names} <= set(import_module(node.module).__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))


def test_the_league_is_played_audited_and_rated(shared, tmp_path):
    done = subprocess.run(
        [sys.executable, LEAGUE, shared.url, "Ada", "Bo", "Cy"],
        cwd=tmp_path,
        env=os.environ | {"LITTLETOWN_OPERATOR_TOKEN": shared.operator},
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert len(re.findall(r"(?m)^[0-9a-f]{12}  ", done.stdout)) == 3
    assert sorted(re.findall(r"(\w+): rated .* of 2\n", done.stdout)) == ["Ada", "Bo", "Cy"]


def test_a_league_of_one_gets_the_usage(shared, tmp_path):
    done = subprocess.run(
        [sys.executable, LEAGUE, shared.url, "Ada"],
        cwd=tmp_path,
        env=os.environ | {"LITTLETOWN_OPERATOR_TOKEN": shared.operator},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr[:6]) == (1, "usage:")
