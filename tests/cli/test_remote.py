"""The game commands with `--server`, against a real `littletown serve`."""

import pytest

from tests.cli.terminal import BASE
from tests.servers import free_port
from tests.services.bots.seats import wait_until


def test_a_seat_plays_on_a_server(files_only, served, monkeypatch):
    cli = files_only
    with served.client(served.operator) as operator:
        created = operator.create(["Red", "Blue"], fixed_order=True)
        game, tokens = created.game, {seat.name: seat.token for seat in created.seats}
        there = (game[:6], "--server", served.url)
        red = (*there, "--token", tokens["Red"])

        assert cli.json("show", *there) == cli.json("show", game)
        assert cli.json("show", *red) == cli.json("show", game, "--as", "Red")
        assert cli("moves", *there) == cli("moves", game)
        assert "this token is Red's" in cli.refusal("show", *red, "--as", "Blue")
        assert "token" in cli.refusal("move", *there, "gather B2")

        said = cli("move", *red, "gather B2", "end", "gather C3", code=1)
        assert "Blue to move" in said.out
        assert "only 2 of these moves could be made" in said.err
        monkeypatch.setenv("LITTLETOWN_TOKEN", tokens["Blue"])
        (line,) = cli.lines("move", *there, "gather C3")
        assert (line["move"], line["by"], line["receipt"]["game"]) == (3, "Blue", game)

        assert cli.json("list", "--server", served.url)[0]["game"] == game
        assert "secret" in cli.refusal("export", *there)
        early = cli("export", *there, "--token", served.operator)
        assert early.out == cli("export", game).out
        assert "holds its secrets" in early.err
        operator.abort(game, "the hall closed")
    assert cli("export", *there) == cli("export", game)
    assert cli("log", *there, "--follow") == cli("log", *there) == cli("log", game)


def test_a_server_that_is_away_is_exit_3(files_only):
    url = f"http://127.0.0.1:{free_port()}"
    assert url in files_only.refusal("show", "abc", "--server", url, code=3)


@pytest.mark.parametrize(
    "args", [["abc", "--token", "x"], [BASE, "--server", f"http://127.0.0.1:{free_port()}"]]
)
def test_remote_flags_that_make_no_sense_are_wrong_usage(files_only, args):
    assert "--server" in files_only.refusal("show", *args, code=2)


def test_a_player_signs_and_goes_on_from_a_new_device_or_after_a_loss(files_only, served, tmp_path):
    cli = files_only
    with served.client(served.operator) as operator:
        ada = operator.create_player("Ada")
        seats = [{"player": ada.player}, "Bot"]
        options = {"wait": True, "fixed_order": True, "private": True, "bots": {"Bot": "random"}}
        game = operator.create(seats, **options).game
        there = ("--server", served.url, "--token", ada.token)
        laptop, phone, last = (("--data-dir", tmp_path / name) for name in ("a", "b", "c"))

        cli("join", game[:6], *there, *laptop)
        wait_until(lambda: operator.view(game).status == "playing")
        assert "signature" in cli.refusal("move", game, "gather B2", *there, "--no-sign")
        said = cli.refusal("move", game, "gather B2", *there, *phone)
        key = cli.id("player", "key", *phone)
        assert f"player vouch {key}" in said
        cli("player", "vouch", key, *there, "--key-file", tmp_path / "a" / "player.key")
        cli("move", game, "gather b2", *there, *phone)

        assert "--new-key" in cli.refusal("resign", game, *there, *last)
        cli("resign", game, *there, *last, "--new-key")
        own = operator.view(game).players[0]
        assert (len(own.keys), own.added_keys) == (3, (cli.id("player", "key", *last),))
    for token in (ada.token, served.operator):
        assert cli("export", game, "--server", served.url, "--token", token).err == ""


@pytest.mark.parametrize(
    "flags",
    [["--sign"], ["--new-key"], ["--no-sign", "--new-key", "--server", "127.0.0.1:1"]],
)
def test_signing_flags_that_make_no_sense_are_wrong_usage(files_only, flags):
    assert flags[0] in files_only.refusal("move", "abc", "end", *flags, code=2)


def test_the_clock_and_a_seats_link_on_the_store_and_on_a_server(files_only, served):
    cli = files_only
    for there in [(), ("--server", served.url, "--token", served.operator)]:
        game, _ = served.create(clock={"bank": 600_000, "increment": 0})
        assert "pauses" in cli("clock", game[:6], "pause", *there).out
        cli("clock", game, "add", "blue", "1.5m", *there)
        seen = cli.json("show", game)
        assert (seen["paused"], seen["players"][1]["time_left"]) == (True, 690_000)
        cli("clock", game, "resume", *there)
        assert not cli.json("show", game)["paused"]

        said = cli("token", game[:6], "red", *there)
        site = served.url if there else "http://127.0.0.1:8000"
        assert said.err.endswith(f" {site}/games/{game}#token={said.out}")
    for wrong in (
        ["add", "Red"],
        ["add", "Red", "5m+3s"],
        ["add", "Red", "soon"],
        ["pause", "Red"],
    ):
        cli.refusal("clock", game, *wrong, code=2)


def test_players_are_managed_on_a_server_as_on_the_store(files_only, served):
    cli, there = files_only, ("--server", served.url)
    operator = (*there, "--token", served.operator)
    ada = cli.json("player", "new", "Ada", "--ref", "u17", *operator)
    assert ada["link"] == f"{served.url}/me#token={ada['token']}"
    cli("player", "rename", ada["player"], "Ava", *there, "--token", ada["token"])
    assert cli("player", "list", *operator) == cli("player", "list")
    assert cli("player", "show", "u17", *operator) == cli("player", "show", "u17")
    assert cli.json("player", "show", ada["player"], *there)["name"] == "Ava"
    assert "id" in cli.refusal("player", "link", "Ava", *operator)
    assert cli.json("player", "link", "u17", *operator)["token"] != ada["token"]
    assert "token" in cli.refusal("player", "list", *there, "--token", ada["token"])
