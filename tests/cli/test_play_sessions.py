import os

import pytest

from littletown.cli.play_sessions import WebSession, keep_session, recall_session

FIRST = WebSession(4001, "a" * 48, {"Ada": "a token"})
LATEST = WebSession(4002, "b" * 48)


def test_a_game_gets_its_own_session_and_any_other_the_latest(tmp_path):
    keep_session(tmp_path, "0123456789ab", FIRST)
    file = tmp_path / "play-web/0123456789ab.json"
    os.utime(file, (0, 0))
    keep_session(tmp_path, "ba9876543210", LATEST)
    assert recall_session(tmp_path, "0123") == FIRST
    assert recall_session(tmp_path, "ffff") == recall_session(tmp_path, None) == LATEST
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("text", [b"", b"\xff", b'{"port": 4001, "operator": ""}'])
def test_a_damaged_session_gives_a_new_one(tmp_path, text):
    keep_session(tmp_path, "0123456789ab", FIRST)
    (tmp_path / "play-web/0123456789ab.json").write_bytes(text)
    session = recall_session(tmp_path, "0123")
    assert (session.port, len(session.operator), session.tokens) == (0, 48, {})
