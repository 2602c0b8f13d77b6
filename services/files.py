"""Games as files: reading a log or a scoresheet, and writing any file whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from littletown.aggregate.game import Game
from littletown.aggregate.log import Log
from littletown.events import limits
from littletown.events.errors import InvalidInput, LittleTownError, NotFound
from littletown.events.text import decode_text
from littletown.services.exports import check_uncut, is_export, read_export

_FIRST_READ = 256 * 1024

GAME_ENDINGS = (".jsonl", ".ndjson", ".txt", ".zip")
_START_OF_GAMES = re.compile(rb'"pack"\s*:\s*\{|^PK\x03\x04.{,26}manifest\.json', re.DOTALL)


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            # Asking for all of the limit at once would allocate it for every small file.
            data = file.read(min(most + 1, _FIRST_READ))
            if len(data) == _FIRST_READ:
                data += file.read(most + 1 - _FIRST_READ)
    except FileNotFoundError:
        raise NotFound("no-such-file", "there is no such file") from None
    except OSError as error:
        raise InvalidInput("unreadable", f"it can't be read: {error.strerror}") from None
    except ValueError:
        raise InvalidInput("unreadable", "no file can have that name") from None
    if len(data) > most:
        raise InvalidInput("too-large", f"it is over the limit of {most / 2**20:g} MiB")
    return data


def starts_like_games(path: str) -> bool:
    """Whether a file of any name is a log or a tournament's archive, or can't be looked into."""
    try:
        with Path(path).open("rb") as file:
            return _START_OF_GAMES.search(file.read(1024).replace(b"\0", b"")) is not None
    except OSError:
        return True


def read_game(path: Path) -> Log:
    """An exported log or a scoresheet, told apart by content. An error names the file."""
    with naming(path):
        data = read_bytes(path, limits.GAME_FILE_BYTES)
        return read_export(data) if is_export(data) else scoresheet_in(data, path)


def read_uncut_game(path: Path) -> Log:
    """For whoever tells a result: a game that has ended must have its seal."""
    log = read_game(path)
    with naming(path):
        check_uncut(log.table)
    return log


def load_game(path: str | Path, at: int | None = None) -> Game:
    """The position in an exported log or a scoresheet: the last, or that after `at` moves."""
    state = read_uncut_game(Path(path)).at(at).state
    if state is None:
        raise InvalidInput("bad-position", f"{path}: the game has not been dealt")
    return Game(state)


def scoresheet_in(data: bytes, path: Path) -> Log:
    from littletown.services.scoresheets import read_scoresheet

    if data.startswith(b"PK\x03\x04"):
        raise InvalidInput("not-a-game", "this is an archive: unpack it and name one of its games")
    return read_scoresheet(decode_text(data), folder=path.parent)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name in front of a refusal."""
    try:
        yield
    except LittleTownError as error:
        error.message = f"{path}: {error.message}"
        raise


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    with writing_whole(path, private=private) as file:
        file.write(data)


@contextmanager
def writing_whole(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A reader finds the old file or the new one, never part of either."""
    import tempfile

    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".littletown-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InvalidInput("unwritable", f"can't write {path}: {error.strerror}") from None
