from littletown.cli import parameters
from tests.games import REFERENCE


def test_where_typers_insides_differ_it_converts_the_values_itself(cli, monkeypatch):
    shown = cli("show", REFERENCE[0], "--at", "3").out
    monkeypatch.setattr(parameters, "_is_plain", lambda kind: kind.renamed)
    assert cli("show", REFERENCE[0], "--at", "3").out == shown
    assert cli("show", REFERENCE[0], "--at", "4").out != shown
    assert "--at" in cli.refusal("show", REFERENCE[0], "--at", "x", code=2)
