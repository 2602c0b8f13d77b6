import re

import pytest

from littletown.cli import parameters
from tests.games import REFERENCE


def test_where_typers_insides_differ_it_converts_the_values_itself(cli, monkeypatch):
    shown = cli("show", REFERENCE[0], "--at", "3").out
    monkeypatch.setattr(parameters, "_is_plain", lambda kind: kind.renamed)
    assert cli("show", REFERENCE[0], "--at", "3").out == shown
    assert cli("show", REFERENCE[0], "--at", "4").out != shown
    assert "--at" in cli.refusal("show", REFERENCE[0], "--at", "x", code=2)


@pytest.mark.parametrize(
    ("command", "usage"),
    [
        ("verify", "[GAME]..."),
        ("move", "{MOVE}..."),
        ("tournament links", "[PLAYER]..."),
        ("tournament result", "{PLAYER=SCORE}..."),
    ],
)
def test_the_help_shows_arguments_without_python_types(cli, command, usage):
    help = cli(*command.split(), "--help").out
    assert usage in help.split()
    assert not re.search(r"<(str|int|list|bool)", help)
