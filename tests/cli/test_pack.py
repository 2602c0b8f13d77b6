import json
from pathlib import Path

import pytest

from littletown.aggregate.packs.layers import builtin_pack
from littletown.cli.main import main
from littletown.services.files.exports import write_export
from littletown.services.files.games import read_game
from tests.commands import run


@pytest.fixture
def pack(tmp_path, monkeypatch, capsys):
    """Runs `littletown pack …` in an empty folder. Gives stdout, or stderr if it is refused."""
    monkeypatch.chdir(tmp_path)

    def command(*args, code=0):
        with pytest.raises(SystemExit) as stopped:
            main(["pack", *args])
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return printed.err if code else printed.out

    return command


def test_an_owner_exports_edits_and_checks(pack):
    pack("export", "-o", "box.toml")
    assert json.loads(pack("check", "box.toml", "--json"))["hash"] == builtin_pack("artisans").hash
    file = Path("box.toml")
    file.write_text(file.read_text().replace("\nstand_in = true", ""))
    assert json.loads(pack("check", "box.toml", "--json"))["stand_ins"] == 1
    said = pack("check", "box.toml")
    assert "It extends the built-in base." in said
    assert "1 stand-in left:\n  objectives (1): wheat-trade\n" in said


def test_an_export_keeps_edits_unless_forced(pack):
    file = Path("box.toml")
    file.write_text("# an evening's work")
    assert "--force" in pack("export", "base", "-o", "box.toml", code=1)
    assert file.read_text() == "# an evening's work"
    pack("export", "base", "-o", "box.toml", "--force")
    assert file.read_text() == pack("export", "base")


def test_a_lost_pack_is_recovered_from_a_game(pack):
    Path("short.toml").write_text('extends = "artisans"\nrounds = 1')
    Path("game.txt").write_text("players: Red, Blue\npack: short.toml")
    log = read_game(Path("game.txt"))
    Path("game.jsonl").write_bytes(write_export(log))
    Path("short.toml").unlink()
    pack("export", "game.jsonl", "-o", "short.toml")
    assert read_game(Path("game.txt")).lines == log.lines


def test_the_cards_fit_80_columns_and_lose_nothing(pack):
    Path("box.toml").write_text(
        f'extends = "artisans"\nname = "[red]:smile:"\n'
        f"buildings.{'q' * 40} = {{ cost = {{ wood = 7 }}, vp = 1 }}"
    )
    cards = pack("show", "box.toml")
    assert max(map(len, cards.splitlines())) == 80
    assert cards.startswith("Pack [red]:smile:\n")
    assert "q" * 22 in cards and f" {'q' * 18} " in cards
    assert "cost: 7 wood" in cards
    assert cards.count("stand-in") == 95


def test_the_cards_of_one_variant(pack):
    cards = pack("show", "--variant", "base")
    assert "bakery" in cards and "kiln" not in cards and "Gather" not in cards
    assert "no cards for the standard" in pack("show", "base", "--variant", "standard", code=1)


def test_a_bad_pack_is_one_line_on_stderr(tmp_path):
    (tmp_path / "box.toml").write_text('extends = "artisans"\nbuildings.mill.cost.wod = 1')
    done = run("pack", "check", "box.toml", code=1, cwd=tmp_path)
    assert (done.stdout, done.stderr) == (
        "",
        "littletown: box.toml: buildings.mill.cost: unknown resource 'wod'; did you mean wood?\n",
    )


def test_tags_that_no_longer_fit_are_reported(pack):
    assert json.loads(pack("check", "artisans", "--json"))["warnings"] == []
    Path("box.toml").write_text('extends = "artisans"\nbuildings.mill.effect = { gain.vp = 2 }')
    said = pack("check", "box.toml")
    assert "buildings.mill has the tag wheat, but doesn't take or give wheat" in said
    assert "buildings.mill lacks the tag scores" in said
