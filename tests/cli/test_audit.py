import json
import os
import pty
import subprocess
from contextlib import suppress

import msgspec
import pytest

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import aborting, resigning
from littletown.aggregate.game.signing import signature_for
from littletown.aggregate.packs.layers import builtin_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.tournament.chain import first_record, next_record, replay
from littletown.aggregate.tournament.state import Tournament
from littletown.events.tournament import Entrant, Penalised
from littletown.services.files.archive import open_archive
from littletown.services.files.exports import read_export, write_export
from littletown.services.tournaments.terms import opening
from tests.commands import LITTLETOWN, run, run_json
from tests.games import DATA, REFERENCE
from tests.services.audit.forging import (
    ADA,
    KEY,
    LOGS,
    forged,
    opened,
    receipt_for,
    stored,
    stored_log,
)
from tests.test_versions import archived


@pytest.fixture
def no_server(monkeypatch):
    monkeypatch.setenv("LITTLETOWN_NATS_SERVER", "/no/such/program")


@pytest.fixture
def forgery(tmp_path):
    pack, records = opened("unfinished")
    records[4]["body"]["facts"][3]["points"] = 9
    (tmp_path / "forged.jsonl").write_bytes(forged(pack, records))
    return tmp_path / "forged.jsonl"


def test_a_pass_says_what_is_proved_and_what_is_not(no_server):
    said = run("verify", LOGS / "forked.jsonl", "--key", KEY.public).stdout
    proved, not_proved = said.split("Not proved:")
    assert "finished, won by Red" in proved
    assert f"pinned key {KEY.public}" in proved
    assert "forked from ad7a0ced0001 after move 12" in not_proved
    assert "unfinished or cut short" in run("verify", LOGS / "unfinished.jsonl").stdout


def test_a_failure_reads_as_the_docs_show_it(no_server, forgery):
    forgery.rename(forgery.with_name("game.jsonl"))
    said = run("verify", "game.jsonl", code=1, cwd=forgery.parent).stdout
    assert f"```text\n{said}```" in (DATA.parents[1] / "docs" / "audit.md").read_text("utf-8")


def test_one_bad_file_in_a_folder_does_not_stop_the_others(no_server, tmp_path, forgery):
    deep = tmp_path / "round" / "2"
    deep.mkdir(parents=True)
    for number in range(120):
        (deep / f"{number:03}.jsonl").write_bytes(stored("unfinished"))
    (deep / "050.jsonl").write_bytes(b'{"a":' * 100_000)
    (tmp_path / "renamed.log").write_bytes(stored("clocked"))
    (tmp_path / "sheet.txt").write_bytes(REFERENCE[0].read_bytes())
    (tmp_path / "README.md").write_text("Our games")
    os.mkfifo(tmp_path / "pipe.jsonl")
    found = run_json("verify", tmp_path, "--jobs", 2, code=1)
    assert (found["ok"], found["passed"], found["failed"]) == (False, 121, 2)
    assert [game["source"] for game in found["games"] if not game["ok"]] == [
        str(forgery),
        str(deep / "050.jsonl"),
    ]
    assert found["games"][2]["not_proved"][0]["code"] == "scoresheet"
    assert found["skipped"] == [str(tmp_path / "README.md"), str(tmp_path / "pipe.jsonl")]


def test_the_progress_bar_keeps_out_of_the_results(no_server, tmp_path):
    for number in range(60):
        (tmp_path / f"{number}.jsonl").write_bytes(stored("unfinished"))
    ours, theirs = pty.openpty()
    with (tmp_path / ".out").open("w") as out:
        command, env = [*LITTLETOWN, "verify", tmp_path, "--json"], os.environ | {"TERM": "xterm"}
        process = subprocess.Popen(command, stdout=out, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while part := terminal.read(4096):
            shown += part
    assert process.wait() == 0
    assert b"60/60" in shown
    assert json.loads((tmp_path / ".out").read_text())["passed"] == 60


def test_nothing_to_check_is_no_pass(no_server, tmp_path):
    said = run("verify", tmp_path, tmp_path / "gone\npassed.jsonl", code=1).stdout
    assert "it holds no game" in said
    assert "gone?passed.jsonl\n  there is no such file" in said
    assert said.endswith("0 passed, 2 failed.\n")


def test_a_receipt_of_no_given_game_is_no_pass(no_server, tmp_path):
    flags = []
    for name in ("clocked", "standard"):
        (tmp_path / name).write_bytes(msgspec.json.encode({"receipt": receipt_for(name, 9)}))
        flags += ["--receipt", tmp_path / name]
    said = run("verify", LOGS / "clocked.jsonl", *flags, code=1).stdout
    assert "agrees with 1 receipt" in said
    assert "FAILED  1 receipt of game 57a0da4d0001" in said
    assert run_json("verify", LOGS, *flags)["unmatched_receipts"] == []


def test_a_tournaments_archive_is_audited(no_server):
    archive = next((DATA / "tournaments").glob("*.zip"))
    assert "standings" in run("verify", archive).stdout
    assert not run_json("verify", archive, "--key", "0" * 64, code=1)["archives"][0]["ok"]


def test_a_stored_game_still_verifies_once_the_key_is_replaced(tmp_path):
    game = run("import", REFERENCE[0]).stdout.strip()
    new = run("key", "--replace").stdout.strip()
    assert "didn't pin" in run("verify", game[:6], "--key", new, code=1).stdout
    (tmp_path / "keys").write_text(run("key", "--all").stdout)
    found = run_json("verify", game, "nonesuch", "--key", tmp_path / "keys", code=1)
    assert {each["source"]: each["pinned"] for each in found["games"]} == {
        game: True,
        "nonesuch": False,
    }


def test_diff_shows_where_games_part_and_what_came_of_it(no_server, tmp_path):
    parent = stored_log("standard")
    fork = parent.fork(parent.table.moves - 4, "f" * 12)
    fork.write(resigning(fork.table, "Gold"))
    fork.settle()
    while not fork.table.sealed:
        fork.play("feed")
    (tmp_path / "fork.jsonl").write_bytes(write_export(fork))
    games = LOGS / "standard.jsonl", tmp_path / "fork.jsonl"
    found = run_json("diff", *games)
    assert (found["at"], found["shared_records"], found["setup"]) == (152, 154, [])
    assert [e["played"] for e in found["a"]["after"]] == [
        r.body.move for r in parent.records[154:-1]
    ]
    places = [next(p["place"] for p in found[s]["players"] if p["name"] == "Gold") for s in "ab"]
    assert places == [1, 4]
    said = run("diff", *games).stdout
    assert "They part after move 152." in said
    assert "Gold resigns." in said


def test_diff_tells_a_forgery_and_another_deal_from_the_same_game(no_server, forgery):
    honest = LOGS / "unfinished.jsonl"
    assert "identical" in run("diff", honest, honest).stdout
    assert "the same move has other effects" in run("diff", honest, forgery).stdout
    assert "market" in run_json("diff", honest, LOGS / "clocked.jsonl")["setup"]


def two_histories(folder):
    """Both are legal and sealed by one key, and they part at record 9."""
    other = stored_log("standard").prefix(9)
    other.write(aborting(other.table, "rain"))
    other.settle(signer=KEY)
    (folder / "a.jsonl").write_bytes(stored("standard"))
    (folder / "b.jsonl").write_bytes(write_export(other))
    return other


def test_two_histories_of_one_game_fail_and_two_copies_pass(no_server, tmp_path):
    other = two_histories(tmp_path)
    (tmp_path / "a-copy.jsonl").write_bytes(stored("standard"))
    games = run_json("verify", tmp_path, code=1)["games"]
    assert [game["ok"] for game in games] == [True, True, False]
    failure = games[2]["failure"]
    assert (failure["code"], failure["seq"]) == ("two-histories", 9)
    assert games[0]["source"] in failure["message"]
    # Anyone can seal another history with a key of their own, which proves nothing.
    other = other.prefix(other.table.seq)
    other.settle(signer=ADA)
    (tmp_path / "b.jsonl").write_bytes(write_export(other))
    assert run_json("verify", tmp_path)["passed"] == 3


def test_two_receipts_for_one_record_fail_with_no_log(no_server, tmp_path):
    def verify(second, code):
        for name, receipt in (("a", first), ("b", second)):
            (tmp_path / name).write_bytes(msgspec.json.encode(receipt))
        return run("verify", "--receipt", "a", "--receipt", "b", code=code, cwd=tmp_path).stdout

    first = receipt_for("standard", 9)
    said = verify(KEY.receipt(first.game, 9, "0" * 64), 1)
    assert f"record 9: the key {KEY.public} signed two different records" in said
    assert "changed or made up" in verify(msgspec.structs.replace(first, hash="0" * 64), 1)
    assert "No log was given" in verify(receipt_for("standard", 10), 0)
    run("verify", "--receipt", tmp_path / "a", code=2)


def test_a_pinned_player_binds_each_game_with_that_seat_and_must_have_one(no_server, tmp_path):
    (tmp_path / "ada.key").write_bytes(f"{ADA.public.upper()}\r\n".encode("utf-16"))
    logs = LOGS / "signed.jsonl", LOGS / "standard.jsonl"
    found = run_json("verify", *logs, "--player", f"ada={tmp_path / 'ada.key'}")
    assert [game["signed"] for game in found["games"]] == [["Ada", "Bo"], []]
    said = run("verify", *logs, f"--player=Red={ADA.public}", f"--player=Al={ADA.public}", code=1)
    assert "it is unsigned, and you pinned a key for Red" in said.stdout
    assert "FAILED  the key pinned for 'Al'" in said.stdout
    assert not run_json("verify", logs[0], f"--player=Al={ADA.public}", code=1)["ok"]
    assert "NAME=KEY" in run("verify", logs[0], "--player", ADA.public, code=1).stderr


def test_the_clock_records_are_listed(no_server):
    said = run("verify", LOGS / "signed.jsonl").stdout.split("stepped in:\n")[1]
    assert said.splitlines()[:6] == [
        "  - Record 5: Zoë did not check in, and forfeits.",
        "  - Record 8: The operator pauses the game.",
        "  - Record 9: The operator adds 2 minutes to Bo's clock.",
        "  - Record 10: The operator resumes the game.",
        "  - Record 18: The server was away for 11 minutes, which costs nobody any time.",
        "  - Record 22: The operator rules that Cy forfeits (left the hall).",
    ]


def test_a_pin_reaches_the_games_in_an_archive(no_server):
    path = DATA / "tournaments" / "format-1.zip"
    with open_archive(path) as archive:
        name = read_export(archive.read(archive.games[0], 2**20)).table.created.setup.players[0]
    found = run_json("verify", path, f"--player={name}={ADA.public}", code=1)
    assert {problem["code"] for problem in found["archives"][0]["problems"]} == {"unsigned-act"}
    assert run_json("verify", path, f"--player=Al={ADA.public}", code=1)["unmatched_players"]


def test_of_two_archives_one_is_later_or_they_part(no_server, tmp_path):
    entrants = [Entrant("Ada"), Entrant("Bo")]
    first = first_record(opening("Cup", entrants, "swiss", builtin_pack("base"), cardboard=True), 0)
    for name, fined in (("early", []), ("late", ["Ada"]), ("other", ["Bo"])):
        after = [next_record(Tournament(*first), Penalised(n, 1, "late"), 0)[1] for n in fined]
        lines = [first[1], *after]
        assert archived(lines, tmp_path / name, format=replay(lines).format).ok
    said = run("verify", "early", "late", "early", cwd=tmp_path).stdout
    assert "it is later than early, which it continues by 1 record" in said
    assert "late is later, and continues it by 1 record" in said
    said = run("verify", "late", "early", "other", code=1, cwd=tmp_path).stdout
    assert "record 1: it differs from that record in late" in said


@pytest.mark.parametrize("respelled", ["\u0410da", "Ada 2"])
def test_a_respelled_seat_is_bound_by_id_and_is_reported_under_a_name(
    no_server, tmp_path, respelled
):
    (logs := tmp_path / "logs").mkdir()
    for id, name, signer in (("a" * 12, "Ada", ADA), ("b" * 12, respelled, None)):
        setup = set_up(pack := builtin_pack("base"), [name, "Bo"])
        log = Log.create(id, setup, pack, "b" * 64, players={name: "c" * 12})
        log.settle()
        act = resigning(log.table, name)
        log.write(act, signature=signer and signature_for(signer, log.table, act))
        log.settle(signer=KEY)
        (logs / f"{id}.jsonl").write_bytes(write_export(log))
    by_id = run_json("verify", logs, f"--player={'C' * 12}={ADA.public}", code=1)
    honest, forged_one = by_id["games"]
    assert (honest["seats"][0]["pinned"], forged_one["failure"]["code"]) == (True, "unsigned-act")
    assert (by_id["unmatched_players"], by_id["unbound_games"]) == ([], 0)
    *games, _, summary = run("verify", logs, f"--player=Ada={ADA.public}").stdout.splitlines()
    assert ["NO PIN BOUND" in line for line in games] == [False, True]
    assert summary == "No pin bound any seat in 1 game that passed."


def test_a_scoresheet_without_its_objectives_passes_with_that_said(no_server, tmp_path):
    whole = DATA / "games" / "base-4b.txt"
    lines = whole.read_text().splitlines(keepends=True)
    (tmp_path / "part.txt").write_text("".join(x for x in lines if not x.startswith("objectives")))
    games = run_json("verify", whole, tmp_path / "part.txt")["games"]
    codes = [{note["code"] for note in game["not_proved"]} for game in games]
    assert codes[1] - codes[0] == {"incomplete-sheet"}
