import json
import os
import re
import shlex
import subprocess
import sys
from statistics import fmean

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.position.setup import set_up
from littletown.cli.render.review import print_review
from littletown.events.moves import Gather
from littletown.events.records import Moved
from littletown.services.analysis.review import Options, review
from littletown.services.analysis.review.turns import seen_turns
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
        assert all(text in out for text in ("[bold]x[/]", "太郎太郎", "{0}", "expert bot"))


def test_a_plain_terminal_gets_a_plain_chart_from_all_cores(saved):
    path = saved(random_log(pack=SHORT))
    out = run("review", path, "--playouts", 4, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert len(re.findall(r"\d% [.-]*@", out.stdout)) == 10
    assert "?" not in out.stdout


def test_a_slip_and_a_loss_within_the_noise_are_said_to_be(capsys, files_only):
    found = review(next(planted())[0], Options(playouts=4, top=1), released=True)
    for clear, slip in ((True, 0), (False, 0), (False, 4)):
        turn = replace(found.costliest[0], clear=clear, slip=slip)
        print_review(replace(found, costliest=[turn]), "littletown", "GAME")
        out = " ".join(capsys.readouterr().out.split())
        is_better = "better gather" in out or "better build" in out
        assert is_better == ("within the noise" not in out) == (clear or slip > 0)
        assert ("It was a slip" in out, "may have cost" in out) == (slip > 0, not clear)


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


def test_many_games_fill_the_tables(cli, saved, tmp_path):
    first, second = random_log(1, pack=SHORT), random_log(2, pack=SHORT)
    (tmp_path / "cup").mkdir()
    saved(first, "cup/first.jsonl")
    stored = cli.id("import", saved(second, "cup/second.jsonl"))
    asked = ("review", tmp_path / "cup" / "first.jsonl", "ffff", stored, "--top", 0, "--json")
    done = cli(*asked, "--playouts", 2, "--jobs", 2, code=1)
    assert "ffff" in done.err
    reviews = [json.loads(line) for line in done.out.splitlines()]
    assert [each["game"] for each in reviews] == [first.id, second.id]
    # One seat's review leaves the other seats' rows alone.
    cli("review", stored, "--as", "Blue", "--top", 0, *QUICK)

    def ask(query):
        return cli.json("sql", query, "--from", tmp_path / "cup")

    turns = [
        {"game": each["game"], "name": player["name"], **turn}
        for each in reviews
        for player in each["players"]
        for turn in player["turns"]
    ]
    rows = ask(
        "SELECT game, name, move - 1 AS at, round, r.kind, loss, bot_choice "
        "FROM reviews r JOIN moves USING (game, move, round, seat, name)"
    )
    assert len(rows) == 24
    assert sorted(rows, key=str) == sorted(turns, key=str)
    for mean in ask("FROM review_means"):
        own = [turn for turn in turns if (turn["name"], turn["kind"]) == (mean["name"], "turn")]
        assert (mean["games"], mean["turns"]) == (2, 10)
        assert mean["loss"] == pytest.approx(fmean(turn["loss"] for turn in own))
        assert mean["bot_choice"] == pytest.approx(fmean(turn["bot_choice"] for turn in own))
    assert ask("SELECT name FROM review_means ORDER BY 1") == [{"name": "Blue"}, {"name": "Red"}]


def test_a_fork_has_rows_only_for_its_own_turns(cli, saved):
    log = random_log(pack=SHORT)
    at = list(seen_turns(log))[-1].at
    fork = cli.id("fork", cli.id("import", saved(log)), "--at", at)
    cli("move", fork, log.records[log.length_at(at)].body.move)
    cli("review", fork, "--top", 0, *QUICK)
    assert cli.json("sql", "SELECT game, move FROM reviews") == [{"game": fork, "move": at + 1}]


def test_a_review_is_printed_even_if_its_rows_cannot_be_kept(files_only, saved, settings):
    settings.data_dir.mkdir(exist_ok=True)
    (settings.data_dir / "attached").touch()
    done = files_only("review", saved(random_log(pack=SHORT)), "--top", 0, *QUICK)
    assert "●" in done.out
    assert "`sql` won't have this review: can't write" in done.err
