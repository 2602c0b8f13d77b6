import os
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from littletown.aggregate.game import procedure
from littletown.aggregate.rules import default_move
from littletown.cli.main import main
from littletown.events.records import Dealt, Faulted, Moved
from littletown.services.audit import audit
from littletown.services.files.exports import write_export
from littletown.services.files.games import read_game
from tests.commands import LITTLETOWN, run, run_json
from tests.games import random_log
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


def test_all_orders_changes_who_follows_whom_and_its_absence_is_told(tmp_path):
    def orders(folder, *flags):
        asked = "--games", 6, "--bots", "greedy,random,random", "--jobs", 1, "--out", folder
        told = run("simulate", *asked, *flags).stderr
        logs = map(read_game, folder.iterdir())
        return len({log.table.created.setup.players for log in logs}), "--all-orders" in told

    assert orders(tmp_path / "rotated") == (3, True)
    assert orders(tmp_path / "all", "--all-orders") == (6, False)


@pytest.mark.parametrize(("games", "told"), [(3, True), (6, False)])
def test_games_that_leave_out_an_order_are_told(files_only, games, told):
    asked = "--games", games, "--bots", "greedy,random,random", "--jobs", 1, "--all-orders"
    assert ("a multiple of 6" in files_only("simulate", *asked).err) == told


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
        (["--from", "x", "--all-orders"], 2, "it needs --mirror"),
        (["--out", __file__], 1, "it is a file"),
    ],
)
def test_a_mistake_is_named(flags, code, cause, capsys):
    with pytest.raises(SystemExit) as exit:
        main(["simulate", *flags])
    assert exit.value.code == code
    assert cause in " ".join(capsys.readouterr().err.replace("│", "").split())


def first_moves(folder):
    logs = [read_game(path) for path in folder.iterdir()]
    return [next(r.body.move for r in log.records if isinstance(r.body, Moved)) for log in logs]


def test_openings_by_lot_differ_but_not_between_mirrored_games(tmp_path):
    asked = "simulate", "--games", 20, "--bots", "greedy,greedy", "--seed", 1, "--jobs", 1
    run(*asked, "--mirror", "--out", tmp_path / "alike")
    run(*asked, "--mirror", "--out", tmp_path / "varied", "--vary", 2)
    alike, varied = (Counter(first_moves(tmp_path / each)) for each in ("alike", "varied"))
    assert len(alike) <= 2
    assert len(varied) >= 5
    assert all(count % 2 == 0 for count in varied.values())


@pytest.fixture
def parent(tmp_path):
    log = random_log(3)
    (tmp_path / "parent.jsonl").write_bytes(write_export(log))
    return log, tmp_path / "parent.jsonl"


def test_games_from_a_position_are_its_forks_and_the_rates_are_theirs(tmp_path, parent):
    log, file = parent
    asked = "simulate", "--from", file, "--at", 20, "--games", 6, "--seed", 1, "--vary", 2
    summary = run_json(*asked, "--jobs", 1, "--out", tmp_path / "forks")
    assert run_json(*asked, "--jobs", 2) == summary
    forks = [read_game(path) for path in (tmp_path / "forks").iterdir()]
    kept = log.lines[: log.length_at(20)]
    assert [fork.lines[: len(kept)] for fork in forks] == [kept] * 6
    assert {audit(fork).status for fork in forks} == {"finished"}
    players = [player.name for player in log.table.state.players]
    origin = {"game": log.id, "at": 20, "players": players, "resigned": [], "distinct": 6}
    assert summary["from"] == origin
    assert summary["moves"] == sum(fork.table.moves - 20 for fork in forks)
    for seat, tally in enumerate(summary["seats"]):
        assert tally["mean_score"] == sum(f.table.sealed.results[seat].score for f in forks) / 6


def test_bots_keep_their_seats_in_forks_unless_mirrored(parent):
    log, file = parent
    bots = ",".join(["greedy", *["random"] * (len(log.table.state.players) - 1)])
    asked = "simulate", "--from", file, "--at", 0, "--games", 12, "--bots", bots, "--jobs", 1
    assert run_json(*asked, "--seed", 1)["seats"][0]["wins"] == 12
    mirrored = run_json(*asked, "--seed", 1, "--mirror")
    assert mirrored["bots"][0]["wins"] == 12 > mirrored["seats"][0]["wins"]


def test_it_says_who_has_resigned_and_who_plays_on_all_the_same(tmp_path):
    log, file = random_log(3, players=4, moves=100), tmp_path / "parent.jsonl"
    log.write(procedure.resigning(log.table, "Red"))
    log.settle()
    log.play(default_move(log.table.state))
    log.write(procedure.resigning(log.table, "Blue"))
    file.write_bytes(write_export(log))
    result = run("simulate", "--from", file, "--games", 1)
    assert "Red (resigned)" in result.stdout
    assert "Blue (greedy)" in result.stdout
    assert f"Blue resigned after move {log.table.moves}, and plays on" in result.stderr
    assert "Red resigned" not in result.stderr


def test_games_that_repeat_narrow_no_interval(parent):
    log, file = parent
    asked = "simulate", "--from", file, "--at", log.table.moves - 1, "--jobs", 1
    assert "went only 1 way" in run(*asked).stdout
    low, high = run_json(*asked)["seats"][0]["interval"]
    assert high - low > 0.75


@pytest.mark.parametrize(
    "flags, cause",
    [
        ([], "give an earlier --at"),
        (["--at", 9999], "positions run from 0 to"),
        (["--at", 1, "--variant", "base"], "sets the variant"),
        (["--at", 1, "--bots", "greedy,greedy,greedy,greedy,greedy"], "a bot for each"),
    ],
)
def test_a_start_that_cannot_be_played_is_refused(parent, capsys, flags, cause):
    with pytest.raises(SystemExit):
        main(["simulate", "--from", str(parent[1]), *map(str, flags)])
    assert cause in capsys.readouterr().err


def test_the_deal_of_a_running_game_is_not_written_out(tmp_path, settings):
    game = run("new", "--players", "Red,Blue").stdout.strip()
    assert run_json("simulate", "--from", game, "--games", 2, "--jobs", 1)["from"]["at"] == 0
    assert "is secret" in run("simulate", "--from", game, "--out", tmp_path / "out", code=1).stderr
    assert not (tmp_path / "out").exists()
