"""`show`, `replay`, `log`, `list`, `export` and `import`."""

import json
import re
import stat

import pytest

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import aborting
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.services.files.exports import write_export
from tests.cli.terminal import BASE, STANDARD
from tests.games import DATA, random_log


def hands(view):
    return [player["objectives"] for player in view["players"]]


def test_a_spectator_is_shown_no_secret(files_only, tmp_path):
    log, file = random_log(3, "standard", moves=2), tmp_path / "game.jsonl"
    file.write_bytes(write_export(log))
    state = log.table.state
    red, blue = sorted(state.players, key=lambda player: player.name != "Red")
    buried = [card for deck in state.decks.values() for card in deck[1:-1]]
    secrets = {log.table.created.secret, *red.hand, *blue.hand, *buried}

    def leaked(*args):
        return secrets & set(re.findall(r"[\w-]+", "".join(files_only(*args))))

    for command in ("show", "replay", "log", "moves"):
        assert leaked(command, file) == leaked(command, file, "--json") == set()
    assert leaked("show", file, "--as", "red") == set(red.hand)
    assert leaked("replay", file, "--as", "Blue", "--json") == set(blue.hand)


def test_a_finished_games_hands_are_open_at_every_position(files_only):
    for line in files_only.lines("replay", STANDARD):
        assert [len(hand) for hand in hands(line)] == [3, 3, 3]


def test_a_fork_that_ended_stays_sealed_while_its_parent_runs(cli, tmp_path):
    pack = tmp_path / "short.toml"
    pack.write_text('name = "short"\nextends = "base"\nrounds = 1\n')
    fork = cli.id("fork", cli.new("--pack", pack), "--at", 0)
    cells = [f"{column}{row}" for column in "BCDEF" for row in "34"]
    cli("move", fork, *(m for cell in cells for m in (f"gather {cell}", "end")), "feed", "feed")

    seen = cli.json("show", fork)
    assert seen["status"] == "finished"
    assert hands(seen) == hands(cli.lines("replay", fork)[-1])
    assert hands(seen) == [player["achieved"] for player in seen["players"]]
    assert "shares this deal" in cli("export", fork).err


def test_each_line_of_a_replay_is_the_view_there(files_only):
    lines = files_only.lines("replay", STANDARD, "--as", "Blue", "--legal")
    for at in (1, 57, len(lines)):
        line = lines[at - 1]
        assert line.pop("legal") == files_only.json("moves", STANDARD, "--at", at - 1)
        del line["played"], line["by"]
        assert line == files_only.json("show", STANDARD, "--at", at, "--as", "Blue")
    assert files_only.lines("replay", STANDARD, "--at", 150)[0]["move"] == 151


def test_a_replay_tells_every_move_in_words(files_only):
    told = files_only("replay", BASE).out
    for line in files_only.lines("replay", BASE):
        assert re.search(rf"(?m)^ *{line['move']}  {line['by']} .*\[{line['played']}\]$", told)
    assert "--json" in files_only.refusal("replay", BASE, "--legal", code=2)


@pytest.mark.parametrize("log", sorted((DATA / "logs").glob("*.jsonl")), ids=lambda log: log.stem)
def test_every_kind_of_record_can_be_read(files_only, log):
    records = log.read_text().count("\n") - 1
    assert len(files_only("log", log).out.splitlines()) == records
    assert len(files_only.lines("replay", log)) == files_only.json("show", log)["move"]
    for command in ("show", "moves", "replay"):
        assert files_only(command, log).out


def test_a_game_that_waits_for_its_players_can_be_read(files_only, tmp_path):
    pack, file = default_pack("base"), tmp_path / "game.jsonl"
    log = Log.create("a" * 12, set_up(pack, ["Red", "Blue"]), pack, "0" * 64, waits=True)
    file.write_bytes(write_export(log))
    for command in ("show", "moves", "replay"):
        assert "Waiting for Red and Blue to join" in files_only(command, file).out
    assert files_only.lines("replay", file) == []


def test_a_replay_tells_how_a_game_ended_after_its_last_move(files_only, tmp_path):
    log, file = random_log(moves=3), tmp_path / "game.jsonl"
    log.write(aborting(log.table, "the hall closed"))
    log.settle()
    file.write_bytes(write_export(log))
    assert "Aborted: the hall closed" in files_only("replay", file).out


def test_list_filters_and_puts_the_newest_first(cli):
    assert cli("list") == ("", "No games yet. Try `littletown demo`.\n")
    done, running = cli.id("import", BASE), cli.new(players="Zoë,Blue")

    def ids(*flags):
        return [game["game"] for game in cli.json("list", *flags)]

    assert ids() == [running, done]
    assert ids("--status", "finished") == [done]
    assert ids("--player", "zoë") == ids("--limit", 1) == [running]
    assert re.search(rf"{running} .* round 1 +Zoë 0 \(to move\), Blue 0\n", cli("list").out)


def test_the_export_of_a_running_game_is_private(cli, tmp_path):
    file = tmp_path / "game.jsonl"
    assert "secrets" in cli("export", cli.new(), "-o", file).err
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_an_export_that_cannot_be_written_says_so(files_only, tmp_path):
    for target in (tmp_path, tmp_path / "no" / "game.jsonl"):
        assert "can't write" in files_only.refusal("export", BASE, "-o", target)
    assert not any(tmp_path.iterdir())


def test_one_bad_file_does_not_stop_an_import(cli, tmp_path):
    empty, cut = tmp_path / "empty.txt", tmp_path / "cut.jsonl"
    empty.touch()
    cut.write_bytes(write_export(random_log())[:-400])
    said = cli("import", empty, BASE, cut, tmp_path, "gone.txt", STANDARD, code=1)
    assert said.out.split() == [cli.json("show", file)["game"] for file in (BASE, STANDARD)]
    for cause in ("empty.txt", "cut.jsonl", "gone.txt", "imported 2 of 7 games"):
        assert cause in said.err


@pytest.mark.parametrize(
    "content", [b"", b"\x89PNG\r\n\x1a\n\0\0", json.dumps({"a": 1}).encode(), b"Dear diary\n"]
)
def test_a_foreign_file_gets_one_line(files_only, settings, tmp_path, content):
    file = tmp_path / "game.txt"
    file.write_bytes(content)
    for command in ("show", "moves", "replay", "log", "export"):
        assert re.fullmatch(r"littletown: .*game\.txt: .+\n", files_only.refusal(command, file))
    assert not any(settings.data_dir.iterdir())


@pytest.mark.parametrize("command", ["show", "replay", "export"])
def test_a_log_that_lost_its_seal_is_never_shown_as_finished(files_only, tmp_path, command):
    *lines, _seal = (DATA / "logs" / "forked.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "cut.jsonl").write_bytes(b"".join(lines))
    assert "cut.jsonl: it is cut off" in files_only.refusal(command, tmp_path / "cut.jsonl")


def test_the_pack_in_a_log_can_be_checked(files_only):
    log = DATA / "logs" / "forked.jsonl"
    assert files_only.json("pack", "check", log)["hash"] == files_only.json("show", log)["pack"]


def test_a_failed_audit_is_told_to_whoever_redirected_its_report(files_only, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    said = files_only("verify", tmp_path / "empty.jsonl", "--json", code=1)
    assert json.loads(said.out)["failed"] == 1
    assert said.err == "littletown: the audit failed; the report says why\n"
    assert files_only("verify", BASE).err == ""


def test_exporting_a_running_game_is_logged_with_the_systems_user(cli, monkeypatch):
    monkeypatch.setenv("LOGNAME", "olga")
    game = cli.new()
    line = json.loads(cli("export", game).err.splitlines()[0])
    assert (line["event"], line["game"], line["caller"]) == ("secret game exported", game, "olga")
    cli("abort", game, "--reason", "enough")
    assert cli("export", game).err == ""
