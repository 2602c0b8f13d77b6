import json

import pytest

from tests.cli.terminal import BASE


def test_a_player_is_made_renamed_listed_and_given_a_new_link(cli, monkeypatch):
    assert "No players yet" in cli("player", "list").err
    ada = cli.json("player", "new", "Ada", "--ref", "u17")
    assert ada["link"] == f"http://127.0.0.1:8000/me#token={ada['token']}"
    assert "already has the ref 'u17'" in cli.refusal("player", "new", "Bo", "--ref", "u17")
    assert "is now 'Ada L'" in cli("player", "rename", "ada", "Ada L").out
    monkeypatch.setenv("LITTLETOWN_PUBLIC_URL", "http://localhost:9/")
    link = cli.id("player", "link", "u17")
    assert link.startswith(f"http://localhost:9/me#token=player-{ada['player']}-")
    assert ada["token"] not in link
    shown = cli.json("player", "show", ada["player"])
    assert (shown["name"], shown["ref"], shown["record"]["games"]) == ("Ada L", "u17", 0)
    assert cli.json("player", "list") == [shown]
    assert "Ada L (ref u17)" in cli("player", "list").out
    assert "0: 0 won" in cli("player", "show", "Ada L").out
    assert "no player has the id, ref or name 'Ada'" in cli.refusal("player", "link", "Ada")


def test_a_new_game_seats_players_by_id_and_takes_its_terms(cli):
    ada, bo = (cli.json("player", "new", name)["player"] for name in ("Ada", "Bo"))
    seats = ["--player", f"blue={bo}", "--player", ada]
    terms = ["--private", "--check-in", "90s", "--metadata", "a=b=c", "--metadata", "league=7"]
    game = cli.new(*seats, *terms, players="Ada,Blue")
    created = json.loads(cli("export", game).out.splitlines()[1])["body"]
    assert created["setup"]["players"] == ["Ada", "Blue", "Ada 2"]
    assert created["players"] == {"Blue": bo, "Ada 2": ada}
    assert (created["private"], created["check_in"]) == (True, 90_000)
    assert created["metadata"] == {"a": "b=c", "league": "7"}
    both = cli.json("show", cli.id("new", "--player", ada, "--player", bo))
    assert {seat["name"]: seat["player"] for seat in both["players"]} == {"Ada": ada, "Bo": bo}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--player", "0" * 12], "there is no player"),
        (["--metadata", "league"], "KEY=VALUE"),
        (["--metadata", "a=1", "--metadata", "a=2"], "twice"),
        (["--check-in", "soon"], "looks like 10m"),
        (["--check-in", "0"], "a check-in lasts"),
    ],
)
def test_a_new_game_names_what_is_wrong(cli, flags, cause):
    assert cause in cli.refusal("new", "--players", "Red,Blue", *flags)
    assert cli.json("list") == []


def test_a_fork_at_the_very_end_says_that_it_is_over(cli):
    end = cli.json("show", BASE)["move"]
    assert "already over" in cli("fork", BASE, "--at", end).err
    assert "already over" not in cli("fork", BASE, "--at", end - 1).err
