"""The guide for bot authors, followed from top to bottom."""

import re
import shlex
from pathlib import Path

from tests.commands import run

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs" / "bots.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_every_command_in_the_guide_works(tmp_path, served):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "mine.py").write_text(*blocks("python"))
    (tmp_path / "entrants.csv").write_text(*blocks("csv"))
    game, tokens = served.create(bots={"Blue": "greedy"})
    said = ""
    for line in "".join(blocks("sh")).splitlines():
        _, *words = shlex.split(line.replace("$URL", served.url).replace("$TOKEN", tokens["Red"]))
        words = [next(tmp_path.glob(word)) if "*" in word else word for word in words]
        done = run(*words, cwd=tmp_path, input="")
        said += done.stdout + done.stderr
    assert "the bot " not in said, "a bot lost a turn"
    for result in ("4 mirrored games", "rating", '"games":20', "Ann to move"):
        assert result.lower() in said.lower()
    with served.client() as anyone:
        assert anyone.view(game).status == "finished"
