import os
import re
import shlex
import subprocess
import sys

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.position.setup import set_up
from littletown.cli.render.review import print_review
from littletown.events.moves import Gather
from littletown.events.records import Moved
from littletown.services.analysis.review import review
from littletown.services.files.exports import write_export
from tests.commands import run
from tests.games import DATA, random_log
from tests.services.analysis.review.planting import planted, played_on, short_pack

SHORT = short_pack(1)
QUICK = ("--playouts", 2, "--jobs", 1)


@pytest.fixture
def saved(tmp_path):
    def save(log, name="game.jsonl"):
        (tmp_path / name).write_bytes(write_export(log))
        return tmp_path / name

    return save


@pytest.mark.parametrize("stored", [False, True])
def test_the_commands_work_as_printed(cli, saved, settings, stored):
    path = saved(next(planted("standard", 3))[0], "Ann's $game of  May.jsonl")
    game = cli.id("import", path)[:6] if stored else path
    asked = ("review", game, "--top", 1, *QUICK, "--data-dir", settings.data_dir)
    (worst,) = cli.json(*asked)["costliest"]
    commands = re.search(r"(?s) +game=\$.*?\n\n", cli(*asked).out)[0]
    program = f'littletown() {{ {shlex.quote(sys.executable)} -m littletown.cli "$@"; }}'
    done = subprocess.run(
        ["sh", "-ec", f'{program}\n{commands}echo "$game"'], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    steps = cli.lines("replay", done.stdout.split()[-1])
    assert [step["played"] for step in steps[worst["at"] :]] == worst["better"]["moves"]


def test_the_chart_fits_and_names_stay_text(files_only, saved, monkeypatch):
    names = ["[bold]x[/] $(date)", "太郎" * 20, "Zoë", "{0}"]
    log = Log.create("a" * 12, set_up(SHORT, names, "advanced"), SHORT, "b" * 64)
    played_on(log, 0)
    monkeypatch.chdir(saved(log).parent)
    for columns in (80, 60):
        monkeypatch.setenv("COLUMNS", str(columns))
        out = files_only("review", "game.jsonl", *QUICK).out
        assert max(map(cell_len, out.splitlines())) <= columns
        assert len(re.findall(r"\d% [·─]*●", out)) == 12
        assert all(text in out for text in ("[bold]x[/]", "太郎太郎", "{0}", "greedy bots"))


def test_a_plain_terminal_gets_a_plain_chart_from_all_cores(saved):
    path = saved(random_log(pack=SHORT))
    out = run("review", path, "--playouts", 4, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert len(re.findall(r"\d% [.-]*@", out.stdout)) == 10
    assert "?" not in out.stdout


def test_a_loss_within_the_noise_is_said_to_be(capsys, files_only):
    found = review(next(planted())[0], released=True, playouts=4, top=1)
    for clear in (True, False):
        turn = replace(found.costliest[0], clear=clear)
        print_review(replace(found, costliest=[turn]), "littletown", "GAME")
        out = " ".join(capsys.readouterr().out.split())
        assert ("within the noise" in out, "better gather" in out or "better build" in out) == (
            not clear,
            clear,
        )


def test_an_unfinished_game_needs_a_seat(files_only, saved):
    path = saved(random_log(moves=9, pack=SHORT))
    assert "--as NAME" in files_only.refusal("review", path)
    out = files_only("review", path, "--as", "red", *QUICK).out
    assert "unfinished" in out
    assert "Blue" not in out


def test_a_finished_fork_of_a_running_game_stays_sealed(cli, saved):
    log = random_log(moves=9, pack=SHORT)
    fork = cli.id("fork", cli.id("import", saved(log)), "--at", 9)
    cli("abort", fork, "--reason", "enough")
    assert "shares its deal" in cli.refusal("review", fork)
    assert cli.json("review", fork, "--as", "Red", *QUICK)["status"] == "aborted"


def test_games_that_stopped_early(files_only, saved):
    assert "no whole turn" in files_only("review", saved(random_log(moves=1))).out
    waiting = Log.create("a" * 12, set_up(SHORT, ["A", "B"], "base"), SHORT, "b" * 64, waits=True)
    assert "not dealt" in files_only("review", saved(waiting)).out
    for stop, word in ((procedure.aborting, "aborted"), (procedure.resigning, "resigned")):
        log = random_log(moves=9, pack=SHORT)
        log.write(stop(log.table, "Red"))
        log.settle()
        out = files_only("review", saved(log), *QUICK).out
        assert word in out
        assert "●" in out


def test_bad_input_is_refused(files_only, saved):
    log = random_log(moves=0)
    actor, moved = procedure.moving(log.table, Gather("B2"))
    log.write((actor, Moved("gather A1", moved.facts)))
    assert "game.jsonl" in files_only.refusal("review", saved(log))
    files_only.refusal("review", DATA / "games" / "base-2a.txt", "--playouts", 0, code=2)
