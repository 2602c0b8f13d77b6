"""The file that holds this device's key, with which a player signs."""

import os
from pathlib import Path

from littletown.events.errors import Forbidden, InvalidInput
from littletown.services.audit.keys import Key, check_key, key_at
from littletown.services.runtime.settings import load_settings


def player_key_file(given: Path | str | None = None, data_dir: Path | None = None) -> Path:
    """The file that is given, or else LITTLETOWN_PLAYER_KEY_FILE, or one in the data directory."""
    if named := given or os.environ.get("LITTLETOWN_PLAYER_KEY_FILE"):
        return Path(os.path.expanduser(named))  # noqa: PTH111 (Path's raises on "~draft")
    return (data_dir or load_settings().data_dir) / "player.key"


def load_player_key(given: Path | str | None) -> Key:
    """The key, which is made on first use and readable only by its owner."""
    try:
        return key_at(player_key_file(given))
    except InvalidInput as error:
        raise _unusable(error.message) from None


def check_vouching(given: Path | str | None, key: str) -> str:
    """The key to vouch for. Refuses on the new device, whose voucher would count for nothing."""
    key, path = check_key(key.strip().lower()), player_key_file(given)
    if not os.path.lexists(path):
        raise InvalidInput("bad-key", f"there is no key in {path}; vouch on the device that has it")
    if load_player_key(path).public == key:
        raise InvalidInput("bad-key", "that is this device's own key; vouch on the old device")
    return key


def unknown_key(key: str) -> Forbidden:
    """The refusal of a seat that has signed with another key."""
    cause = "this seat has signed with another key than this device's. "
    return Forbidden("unknown-key", cause + _how_to_add(key))


def _unusable(cause: str) -> InvalidInput:
    return InvalidInput(
        "bad-key",
        f"{cause}. Restore the file, or name another with --key-file. If the key is lost, move the "
        f"file away, and `littletown player key` makes a new KEY. {_how_to_add('KEY')}",
    )


def _how_to_add(key: str) -> str:
    return (
        f"On a device that has the old key, run `littletown player vouch {key}`. If none has it, "
        "add --new-key (in Python, new_key=True): the log then says that the key was added on "
        "your token alone"
    )
