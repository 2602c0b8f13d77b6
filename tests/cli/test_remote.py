"""The game commands with `--server`, against a real `littletown serve`."""

import pytest

from tests.cli.terminal import BASE
from tests.servers import free_port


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
