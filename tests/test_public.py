"""What a release promises: its names, and a wheel that holds the whole product."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import pytest

from littletown.services import load_game
from tests.games import REFERENCE, expected

ROOT = Path(__file__).parents[1]
LAYERS = ["events", "aggregate", "projections", "services", "cli"]
MANUAL = ROOT / "docs" / "python.md"


def sources():
    files = (path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.is_file())
    return [path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts]


def test_the_public_names_are_those_in_the_manual():
    promised = defaultdict(set)
    for module, names in re.findall(r"^\| `(littletown\S+)` \| (.+?) \|", MANUAL.read_text(), re.M):
        promised[module] |= set(re.findall(r"`(\w+)`", names))
    exported = {}
    for path in sources():
        if path.suffix == ".py" and "__all__ = " in (ROOT / path).read_text():
            name = ".".join(["littletown", *path.with_suffix("").parts]).removesuffix(".__init__")
            module = import_module(name)
            exported[name] = {each for each in module.__all__ if getattr(module, each)}
    assert exported == promised


def test_the_manuals_examples_run():
    failed, attempted = doctest.testfile(str(MANUAL), module_relative=False)
    assert (failed, attempted) == (0, 25)


def test_a_file_loads_as_a_game():
    assert load_game(REFERENCE[0]).winners == expected(REFERENCE[0])["winners"]
    assert load_game(str(REFERENCE[0]), at=3).move == 3


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.+)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_wheel_holds_everything_and_runs_outside_the_checkout(tmp_path):
    project = tmp_path / "project"
    for path in [*sources(), *map(Path, ["pyproject.toml", "setup.py", "README.md", "LICENSE"])]:
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, project / path)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, project], check=True, capture_output=True)

    # The new environment borrows our dependencies, but not the hook that finds the checkout.
    venv.create(tmp_path / "env")
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(packages)
    assert packed == {f"littletown/{path}" for path in sources()}

    demo = subprocess.run(
        [tmp_path / "env/bin/python", "-m", "littletown.cli", "demo"],
        cwd=tmp_path / "env",
        env=os.environ | {"PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stderr
    assert "Forked" in demo.stdout


def test_the_readmes_commands_work(tmp_path):
    blocks = re.findall(r"```sh\n(.+?)```", (ROOT / "README.md").read_text(), re.S)
    done = subprocess.run(
        ["bash", "-e", "-c", "".join(blocks[2:])],
        cwd=tmp_path,
        env=os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "greedy" in (tmp_path / "report.html").read_text()
