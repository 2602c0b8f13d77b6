"""Whole games go onto NATS and come back the same."""

import json

import pytest

from littletown.services.store.broker.embedded import EmbeddedServer
from tests.commands import run
from tests.games import REFERENCE, expected


def holdings(view, columns):
    return [[player[column] for column in columns] for player in view["players"]]


def test_every_reference_game_replays_from_nats_as_expected(cli):
    ids = run("import", *REFERENCE).stdout.split()
    assert len(set(ids)) == len(REFERENCE) == 20
    for id, scoresheet in zip(ids, REFERENCE, strict=True):
        game, lines = expected(scoresheet), cli.lines("replay", id, "--legal")
        for number, (line, step) in enumerate(zip(lines, game["moves"], strict=True), 1):
            where = f"{scoresheet.name}, move {number}"
            assert (line["move"], line["by"], line["played"]) == (
                number,
                step["player"],
                step["move"],
            ), where
            assert len(set(line["legal"])) == len(line["legal"]) == step["choices"], where
            assert sorted(line["legal"]) == sorted(step.get("legal", line["legal"])), where
            assert holdings(line, game["columns"]) == step["after"], where
        assert (lines[-1]["status"], lines[-1]["winners"]) == ("finished", game["winners"])


@pytest.mark.parametrize("format", ["jsonl", "scoresheet"])
def test_an_export_imports_elsewhere_as_the_same_game(cli, tmp_path, format):
    ids = cli("import", *REFERENCE).out.split()
    elsewhere = tmp_path / "elsewhere"
    files = [tmp_path / f"{id}.{format}" for id in ids]
    for id, file in zip(ids, files, strict=True):
        assert cli("export", id, "--format", format, "-o", file) == ("", "")

    # A store refuses a log that differs from its own in any record.
    assert cli("import", *files).out.split() == ids
    with EmbeddedServer(elsewhere):
        assert cli("import", *files, "--data-dir", elsewhere).out.split() == ids
        for id, file in zip(ids, files, strict=True):
            there = cli("export", id, "--format", format, "--data-dir", elsewhere)
            assert there.out == file.read_text()


def test_a_game_with_an_edited_pack_replays_from_its_export_alone(cli, tmp_path):
    pack, export, empty = tmp_path / "box.toml", tmp_path / "game.jsonl", tmp_path / "empty"
    text = cli("pack", "export").out
    pack.write_text(text.replace('extends = "base"', 'extends = "base"\nstarting_coins = 11', 1))
    game = cli.new("--variant", "standard", "--pack", pack)
    pack.unlink()
    cli("move", game, "build wheat-field B2 buy wood", "end")
    cli("export", game, "-o", export)

    replayed = run("replay", export, "--json", "--data-dir", empty).stdout.splitlines()
    assert [player["coins"] for player in json.loads(replayed[-1])["players"]] == [8, 11]
    assert not empty.exists()
    assert cli.id("import", export, "--data-dir", empty) == game
    assert cli("replay", game, "--json", "--data-dir", empty).out.splitlines() == replayed


def test_a_scoresheet_takes_its_own_pack_along(cli, tmp_path):
    pack, sheet = tmp_path / "box.toml", tmp_path / "post" / "my game.txt"
    pack.write_text('name = "mine"\nextends = "base"\nstarting_coins = 11\n')
    game = cli.new("--pack", pack)
    pack.unlink()
    sheet.parent.mkdir()

    assert "add -o FILE" in cli.refusal("export", game, "--format", "scoresheet")
    assert "Keep it beside" in cli("export", game, "--format", "scoresheet", "-o", sheet).err
    moved = sheet.parent.rename(tmp_path / "arrived") / sheet.name
    assert cli.json("show", moved)["pack"] == cli.json("show", game)["pack"]
