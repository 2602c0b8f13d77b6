import os
import signal
import subprocess
from pathlib import Path

import pytest

from littletown.cli.main import main
from littletown.events.records import Dealt, Faulted
from littletown.services.audit import audit
from littletown.services.files.games import read_game
from tests.commands import LITTLETOWN, run, run_json
from tests.services.bots.seats import hanging_pids, is_gone, rogue_program, wait_until

EXAMPLES = Path(__file__).parents[2] / "examples"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_gives_the_same_results_and_files_with_any_jobs(tmp_path):
    asked = "simulate", "--games", 6, "--bots", "greedy,random,random", "--seed", 7, "--mirror"
    one = run_json(*asked, "--jobs", 1, "--out", tmp_path / "one")
    assert run_json(*asked, "--jobs", 3, "--out", tmp_path / "three") == one
    assert files(tmp_path / "one") == files(tmp_path / "three")

    logs = [read_game(path) for path in (tmp_path / "one").iterdir()]
    assert (one["games"], one["moves"]) == (len(logs), sum(log.table.moves for log in logs))
    assert {audit(log).status for log in logs} == {"finished"}
    scores = [r.score for log in logs for r in log.table.sealed.results if r.name == "greedy"]
    assert one["bots"][0]["mean_score"] == sum(scores) / 6

    starters = {}
    for log in logs:
        [deal] = [record.body.deal for record in log.records if isinstance(record.body, Dealt)]
        starters.setdefault((deal.market, deal.objectives), set()).add(deal.order[0])
    assert list(starters.values()) == [{"greedy", "random-1", "random-2"}] * 2


def test_the_two_examples_play_alike_and_never_fault():
    bots = f"{EXAMPLES / 'builder.py'}:Builder,exec:node {EXAMPLES / 'builder.mjs'}"
    asked = "--games", 2, "--mirror", "--seed", 1, "--variant", "standard"
    python, javascript = run_json("simulate", "--bots", bots, *asked)["bots"]
    assert python["faults"] == javascript["faults"] == {}
    assert python["mean_score"] == javascript["mean_score"]


def test_a_lost_turn_is_reported_and_logged(tmp_path):
    bots = f"{rogue_program('crash')},random"
    done = run("simulate", "--games", 1, "--bots", bots, "--out", tmp_path, "--board", 2)
    assert "stand-in" in done.stderr
    assert "base variant, board 2, seed" in done.stdout
    assert "1 × the bot exited with status 7" in done.stdout
    [log] = map(read_game, tmp_path.iterdir())
    assert sum(isinstance(record.body, Faulted) for record in log.records) == 1
    assert audit(log).status == "finished"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_no_bot_outlives_the_command(tmp_path, stop):
    bots = f"{rogue_program('hang')},random"
    asked = "simulate", "--games", "2", "--jobs", "2", "--seconds", "3000", "--bots", bots
    with subprocess.Popen(
        [*LITTLETOWN, *asked],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A shell starts background jobs, such as these tests may be, deaf to SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            pids = hanging_pids(tmp_path)
            os.kill(process.pid, stop)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    wait_until(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--bots", "greedy,serch"], 1, "did you mean search"),
        (["--bots", "greedy"], 1, "2, 3 or 4 players"),
        (["--games", "3", "--mirror"], 2, "multiple of 2"),
        (["--out", __file__], 1, "it is a file"),
    ],
)
def test_a_mistake_is_named(flags, code, cause, capsys):
    with pytest.raises(SystemExit) as exit:
        main(["simulate", *flags])
    assert exit.value.code == code
    assert cause in " ".join(capsys.readouterr().err.replace("│", "").split())
