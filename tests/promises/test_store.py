"""What a release stored opens whole, and its games and tournaments go on."""

import pytest

from littletown.aggregate import Game
from littletown.services import load_game, load_pack
from littletown.services.audit import audit
from tests.commands import run, run_json
from tests.promises import answers
from tests.promises.caller import Caller
from tests.servers import current_server
from tests.serving import Served


@pytest.fixture(scope="module", params=["usual-nats", "current-nats"])
def nats_variables(request):
    if request.param == "usual-nats":
        return {}
    if not current_server():
        pytest.skip("TEST_NATS_SERVER is not set")
    return {"LITTLETOWN_NATS_SERVER": str(current_server())}


@pytest.fixture(scope="module")
def caller(release, nats_variables, tmp_path_factory):
    """For a server that is the first to open the store. Each test plays other games on it."""
    data_dir = release.unpack("store", tmp_path_factory.mktemp("store"))
    with Served(data_dir, operator=None, env=nats_variables) as served, served.http() as http:
        yield Caller(http)


def assert_same(old, new):
    found = list(answers.differences(old, new))
    assert not found, "\n".join(found)


def assert_served_as_released(release, data_dir):
    with Served(data_dir, operator=None) as served, served.http() as http:
        today = answers.from_server(Caller(http), release.manifest)
    assert_same(release.read("answers.json")["server"], today)


def audited_log(release, caller, game):
    log = caller.download(f"/v1/games/{game}/log", release.manifest["operator"])
    report = audit(log)
    assert report.ok, report.failure
    return log, report


def test_the_store_answers_as_it_did(release, nats_variables, tmp_path, monkeypatch):
    for name, value in nats_variables.items():
        monkeypatch.setenv(name, value)
    data_dir = release.unpack("store", tmp_path)
    listed = release.read("answers.json")["commands"]
    assert_same(listed, answers.from_commands(data_dir))
    run("verify", *(row["game"] for row in listed["list"]), "--jobs", 1, "--data-dir", data_dir)
    assert_served_as_released(release, data_dir)


def test_the_list_of_games_can_be_rebuilt(release, tmp_path):
    data_dir = release.unpack("store", tmp_path)
    run("rebuild", "--data-dir", data_dir)
    listed = release.read("answers.json")["commands"]["list"]
    assert_same(listed, run_json("list", "--data-dir", data_dir))


def test_the_backup_restores_the_same_store(release, tmp_path):
    data_dir = tmp_path / "restored"
    data_dir.mkdir()
    (release.unpack("store", tmp_path / "store") / "referee.key").rename(data_dir / "referee.key")
    run("restore", release.folder / "backup.gz", "--data-dir", data_dir)
    assert_served_as_released(release, data_dir)


def test_the_exported_files_open(release):
    views = release.read("answers.json")["server"]
    files = {"finished.jsonl": "finished", "finished.txt": "finished", "own-pack.txt": "own-pack"}
    for file, label in files.items():
        game, view = load_game(release.folder / file), views[f"view {label}"]
        assert game.move == view["move"]
        assert game.scores == {player["name"]: player["score"] for player in view["players"]}
    signed = [release.folder / "finished.jsonl", release.folder / "tournament.zip"]
    run("verify", *signed, "--key", views["key"]["key"], "--jobs", 1)
    pack = load_pack(release.folder / "exported-pack.toml")
    assert Game.new(["Red", "Blue"], "advanced", pack=pack).legal_moves


@pytest.mark.parametrize("label", ["running", "house-bot"])
def test_a_running_game_is_finished_with_its_old_tokens(release, caller, label):
    game, tokens = release.game(label)
    view = caller.play(game, tokens)
    _, report = audited_log(release, caller, game)
    assert (report.status, report.key) == ("finished", caller.get("/v1/key")["key"])
    [row] = [row for row in caller.games(status="finished") if row["game"] == game]
    assert row["winners"] == view["winners"] != []
    assert game not in [row["game"] for row in caller.games(status="playing")]


@pytest.mark.parametrize("label", ["resigned", "fork", "own-pack"])
def test_the_other_running_games_go_on(release, caller, label):
    game, tokens = release.game(label)
    until = caller.get(f"/v1/games/{game}")["move"] + 10
    caller.play(game, tokens, until)
    assert audited_log(release, caller, game)[1].moves >= until


def test_the_waiting_game_starts_with_the_last_join(release, caller):
    game, tokens = release.game("waiting")
    caller.post(f"/v1/games/{game}/join", tokens["Zoë"], nonce="the last nonce")
    assert caller.play(game, tokens, until=4)["status"] == "playing"
    assert set(audited_log(release, caller, game)[1].nonces) == {"Ann", "Zoë"}
    assert caller.games(status="waiting") == []


def test_a_repeated_request_gets_its_first_answer(release, caller):
    repeated = release.manifest["repeated"]
    assert_same(repeated["answer"], caller.post(**repeated["request"]))


def test_a_house_bot_takes_the_turn_that_it_was_left(release, caller):
    game, _ = release.game("bot-to-move")
    caller.wait_for(f"/v1/games/{game}", lambda view: view["to_move"] == "Red")
    log, _ = audited_log(release, caller, game)
    assert log.startswith(release.manifest["logs"]["bot-to-move"].encode())


def test_a_clock_gets_back_the_time_in_which_no_referee_ran(release, caller):
    game, _ = release.game("clocked")
    history = f"/v1/games/{game}/history"
    caller.wait_for(history, lambda events: any(each["kind"] == "outage" for each in events))
    log, _ = audited_log(release, caller, game)
    # An outage needs format 2, which the export's first line then states.
    stored, records = (
        release.manifest["logs"]["clocked"].splitlines()[1:],
        log.decode().splitlines(),
    )
    assert records[1 : len(stored) + 1] == stored
    assert '"kind":"outage"' in records[len(stored) + 1]


def test_the_half_played_tournament_is_played_to_its_end(release, caller, tmp_path):
    operator = release.manifest["operator"]
    path = f"/v1/tournaments/{release.manifest['tournaments']['half-played']}"
    caller.play_links(release.manifest["links"])
    last_round = caller.post(f"{path}/rounds", operator)
    caller.play_links([link for link in last_round["links"] if link["table"] == 1])
    for table in last_round["tables"][1:]:
        first, second = (player["name"] for player in table["players"])
        caller.post(f"{path}/results", operator, scores={first: 30, second: 20})
    view = caller.wait_for(path, lambda view: view["status"] == "finished")
    assert sum(row["games"] for row in view["standings"]) == 12

    (archive := tmp_path / "spring.zip").write_bytes(caller.download(f"{path}/archive"))
    key = release.read("answers.json")["server"]["key"]["key"]
    run("verify", archive, "--key", key, "--jobs", 1)


def test_a_changed_answer_is_named():
    old = {"players": [{"name": "Red", "score": 3, "text": "three"}], "winners": ["Red"]}
    new = {"players": [{"score": 4, "text": "four", "coins": 0}], "winners": []}
    assert list(answers.differences(old, new)) == [
        "/players/0/name is gone",
        "/players/0/score was 3, and is 4",
        "/winners had 1 items, and has 0",
    ]
