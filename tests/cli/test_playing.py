"""`new`, `move`, `moves` and `fork`."""

import json

import pytest

from littletown.cli.new import as_clock
from littletown.events.errors import InvalidInput
from littletown.events.records import Clock
from littletown.services.referee import steady_clock
from littletown.services.store.chain import wall_clock
from tests.cli.terminal import BASE


def test_new_prints_only_the_id_and_owns_up_to_stand_ins(cli):
    said = cli("new", "--players", "Red,Blue", "--variant", "Standard")
    assert cli.json("show", said.out.strip())["game"] + "\n" == said.out
    assert "stand-in" in said.err


def test_a_pack_without_stand_ins_gets_no_note(cli, tmp_path):
    pack = tmp_path / "box.toml"
    pack.write_text(cli("pack", "export", "base").out.replace("\nstand_in = true", ""))
    assert cli("new", "--players", "Red,Blue", "--pack", pack).err == ""


def test_new_takes_the_whole_set_up(cli):
    flags = ["--variant", "advanced", "--board", "2", "--new-buildings", "none", "--seed", "-7"]
    game = cli.new(*flags, "--clock", "1h+5s", players='Zoë, "Smith, J",山田')
    seen = cli.json("show", game)
    assert [player["name"] for player in seen["players"]] == ["Zoë", "Smith, J", "山田"]
    assert (seen["variant"], seen["board"]["id"], seen["deal"]) == ("advanced", "2", "seeded")
    assert seen["clock"] == {"bank": 3_600_000, "increment": 5000}
    new = {"school", "museum", "forge", "inn", "kiln", "mill", "sawmill", "smokehouse"}
    assert not new & {offer["tile"] for offer in seen["market"]}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--players", "Red"], "2, 3 or 4 players, not 1"),
        (["--players", ""], "players, not 0"),
        (["--players", "Red,red"], "two players are named"),
        (["--players", "Red," + "x" * 41], "over 40 characters"),
        (["--players", "Red,\x1b[2J"], "control character"),
        (["--players", "Red,Bl\nue"], "control character"),
        (["--players", "Red,Bl\udcffue"], "control character"),
        (["--players", "A,B", "--variant", "standrad"], "did you mean standard?"),
        (["--players", "A,B", "--clock", "soon"], "10m+5s"),
        (["--players", "A,B", "--clock", "0"], "needs a bank"),
        (["--players", "A,B", "--pack", "gone.toml"], "gone.toml"),
    ],
)
def test_a_bad_set_up_is_refused_before_anything_is_stored(files_only, settings, flags, cause):
    assert cause in files_only.refusal("new", *flags)
    assert not any(settings.data_dir.iterdir())


def test_clocks_read_as_chess_players_write_them():
    assert as_clock("10+5") == as_clock("10m + 5S") == Clock(600_000, 5000)
    assert as_clock("1.5h") == Clock(5_400_000)
    assert as_clock("0+2d") == Clock(0, 172_800_000)
    with pytest.raises(InvalidInput):
        as_clock("10+")


def test_move_tells_what_happened_and_who_is_next(cli):
    assert cli("move", cli.new()[:5], "Gather b2", "end").out.splitlines()[0::2] == [
        "Red gathers at B2 and gains 1 wood, 1 stone and 1 fish.",
        "Blue to move: gather or build.",
    ]


def test_the_receipts_of_moves_hold_against_the_export(cli, tmp_path):
    game, receipts = cli.new(), tmp_path / "receipts.jsonl"
    receipts.write_text(cli("move", game, "gather B2", "end", "--json").out)
    lines = [json.loads(line) for line in receipts.read_text().splitlines()]
    assert [(line["move"], line["played"], line["by"]) for line in lines] == [
        (1, "gather B2", "Red"),
        (2, "end", "Red"),
    ]
    assert [line["receipt"]["hash"] for line in lines] == [
        event["hash"] for event in cli.lines("log", game)[2:]
    ]
    cli("verify", game, "--receipt", receipts)


def test_a_refused_move_writes_nothing(cli):
    game = cli.new("--market", "starter")
    before = cli("export", game).out
    for args, cause in [
        (["gather B2", "end", "gather B2"], "none was made"),
        (["build castle B2"], "6 stone"),
        (["build castel B2"], "did you mean castle?"),
        (["gather", "B2", "end"], 'put it in quotes: "gather B2"'),
        (["gather B2", "--as", "blue"], "it is Red's turn"),
        (["gather B2", "--as", "Rde"], "did you mean Red?"),
        (["gather B2", "--at", "3"], "at move 0, not 3"),
        (["gather \udcff"], "littletown: "),
    ]:
        assert cause in cli.refusal("move", game, *args)
    assert cli("export", game).out == before


def test_a_late_move_is_not_made_for_the_next_player(cli, monkeypatch):
    game = cli.id("new", "--players", "Red,Blue", "--fixed-order", "--clock", "1h")
    monkeypatch.setattr(steady_clock, "wall_clock", lambda: wall_clock() + 3_700_000)
    assert cli.json("show", game)["move"] == 0
    assert "Red ran out of time" in cli.refusal("move", game, "gather H5")
    assert "gather H5" not in cli("log", game).out
    assert cli.lines("move", game, "gather H5", "--as", "Blue")[0]["by"] == "Blue"


def test_a_mistyped_id_gets_the_nearest(cli):
    game = cli.new()
    assert f"did you mean {game}?" in cli.refusal("show", game[:-1] + "x")


def test_a_file_is_never_moved_in(files_only):
    assert "littletown import" in files_only.refusal("move", BASE, "gather B2")


def test_moves_lists_the_position_asked_for(files_only):
    assert "gather B2" in files_only.json("moves", BASE, "--at", 0)
    assert files_only.json("moves", BASE) == []
    assert "no legal moves" in files_only("moves", BASE).out
    assert "gather CELL" in files_only("moves", BASE, "--at", 0).out
    assert "run from 0 to" in files_only.refusal("moves", BASE, "--at", -1)


def test_a_fork_plays_on_and_leaves_its_parent_alone(cli):
    parent = cli.id("import", BASE)
    before = cli("export", parent).out
    fork = cli.id("fork", parent, "--at", 10)
    # The parent has ended, so its hands are open. Those of the fork are not.
    for name in ("Red", "Blue"):
        views = cli.json("show", fork, "--as", name), cli.json("show", parent, "--at", 10)
        here, there = ([each for each in v["players"] if each["name"] == name] for v in views)
        assert here == there != []
    cli("move", fork, cli.json("moves", fork)[0])
    assert [line["game"] for line in cli.lines("replay", fork)] == [fork] * 11
    assert cli("export", parent).out == before
    assert cli.id("fork", parent, "--at", 10) != fork


def test_a_file_forks_without_being_stored(cli):
    seen = cli.json("show", cli.id("fork", BASE, "--at", 4))
    assert (seen["move"], seen["forked"]["at"]) == (4, 4)
    assert "there is no game" in cli.refusal("show", seen["forked"]["parent"])


def test_a_file_that_fails_its_audit_does_not_fork(cli, tmp_path):
    game, file = cli.new(), tmp_path / "game.jsonl"
    cli("move", game, "gather B2")
    *sound, last = cli("export", game).out.splitlines()
    file.write_text("\n".join([*sound, last.replace('"wood":1', '"wood":9')]))
    assert cli.json("show", file)["players"][0]["wood"] == 9
    assert "game.jsonl" in cli.refusal("fork", file, "--at", 1)


def test_a_sheet_without_objectives_is_shown_with_a_warning(cli, tmp_path):
    sheet = tmp_path / "game.txt"
    sheet.write_text("players: Red, Blue\nRed: gather B2")
    for command in ("show", "import"):
        assert "game.txt: no objectives were stated" in cli(command, sheet).err
