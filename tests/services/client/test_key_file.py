from concurrent.futures import ThreadPoolExecutor

import pytest

from littletown.events.errors import InvalidInput
from littletown.services.client.key_file import load_player_key, player_key_file


def test_all_who_start_at_once_get_one_key_that_only_its_owner_can_read(tmp_path):
    path = tmp_path / "new" / "player.key"
    with ThreadPoolExecutor(8) as pool:
        assert len({key.public for key in pool.map(load_player_key, [path] * 8)}) == 1
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600


def test_the_argument_comes_before_the_variable_and_the_data_directory(settings, monkeypatch):
    assert player_key_file() == settings.data_dir / "player.key"
    monkeypatch.setenv("LITTLETOWN_PLAYER_KEY_FILE", "variable.key")
    assert player_key_file().name == "variable.key"
    assert player_key_file("given.key").name == "given.key"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_that_was_saved_on_windows_is_the_same_key(tmp_path, encoding):
    key = load_player_key(path := tmp_path / "key")
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_player_key(path).public == key.public


@pytest.mark.parametrize("damage", ["empty", "cut", "folder", "dangling link"])
def test_a_damaged_key_is_left_alone_and_the_message_says_how_to_go_on(tmp_path, damage):
    pem, path = load_player_key(tmp_path / "good").as_pem(), tmp_path / "key"
    if damage == "folder":
        path.mkdir()
    elif damage == "dangling link":
        path.symlink_to(tmp_path / "unmounted")
    else:
        path.write_bytes(pem[:50] if damage == "cut" else b"")
    before = path.lstat()
    with pytest.raises(InvalidInput, match=r"player vouch.*--new-key") as caught:
        load_player_key(path)
    assert str(path) in str(caught.value)
    assert (path.lstat().st_ino, path.lstat().st_size) == (before.st_ino, before.st_size)
