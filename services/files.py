"""Games as files: reading a log or a scoresheet, and writing any file whole or not at all."""

import tempfile
from pathlib import Path

from littletown.aggregate.log import Log
from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError, NotFound
from littletown.events.text import decode_text
from littletown.services.exports import read_export


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except FileNotFoundError:
        raise NotFound("no-such-file", "there is no such file") from None
    except OSError as error:
        raise InvalidInput("unreadable", f"it can't be read: {error.strerror}") from None
    if len(data) > most:
        raise InvalidInput("too-large", f"it is over the limit of {most / 2**20:g} MiB")
    return data


def read_game(path: Path) -> Log:
    """An exported log or a scoresheet, told apart by content. An error names the file."""
    try:
        text = decode_text(read_bytes(path, limits.GAME_FILE_BYTES))
        if text.lstrip().startswith("{"):
            return read_export(text.encode())
        from littletown.services.scoresheets import read_scoresheet

        return read_scoresheet(text, folder=path.parent)
    except LittleTownError as error:
        error.message = f"{path}: {error.message}"
        raise


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    """A reader finds the old file or the new one, never part of either."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".littletown-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600 if private else 0o666)
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise InvalidInput("unwritable", f"can't write {path}: {error.strerror}") from None
