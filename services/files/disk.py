"""Reading a file within a limit, and writing one whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from littletown.events.errors import InvalidInput, LittleTownError, NotFound

_FIRST_READ = 256 * 1024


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
