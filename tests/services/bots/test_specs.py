import pytest

from littletown.events.errors import Forbidden, InvalidInput
from littletown.services.bots import check_bot
from tests.services.bots.seats import rogue_class


@pytest.fixture(autouse=True)
def _own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.js").touch()


def test_a_built_in_name_is_read_in_any_case():
    assert [check_bot(text) for text in (" Greedy ", "SEARCH:50")] == ["greedy", "search:50"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gredy", "did you mean greedy"),
        ("node bot.js", "exec:COMMAND"),
        ("bot.py", "FILE.py:CLASS"),
        ("", "empty"),
        ("a\nb", "control character"),
        ("search:0", "budget"),
        ("search:999999999", "budget"),
        ("exec:", "command is missing"),
        ("exec:sh 'x", "quotation mark"),
        ("exec:no-such-program-here", "no program"),
        ("exec:plain.js", "put its interpreter in front"),
        ("exec:sh missing.sh", "no file 'missing.sh'"),
        ("missing.py:Bot", "no file missing.py"),
        ("no_such_module:Bot", "No module named"),
        (rogue_class("Polit"), "did you mean Polite"),
        (rogue_class("Mute"), "no method choose"),
        (rogue_class("Needy"), "only `pack` and `seed`"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bot_that_cannot_play_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        check_bot(text, allow_code=True)


@pytest.mark.parametrize("text", ["mine.py:Bot", "mine:Bot", "exec:touch ran"])
def test_code_is_not_even_loaded_unless_it_is_allowed(tmp_path, text):
    (tmp_path / "mine.py").write_text("open('ran', 'w')\nclass Bot:\n def choose(s, v, m): pass")
    with pytest.raises(Forbidden):
        check_bot(text)
    assert not (tmp_path / "ran").exists()
    assert check_bot(text, allow_code=True) == text
