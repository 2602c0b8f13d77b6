"""Reading a file within a limit, and writing one whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from littletown.events.errors import InvalidInput, LittleTownError, NotFound

_FIRST_READ_BYTES = 256 * 1024


class Span(NamedTuple):
    """A run of bytes in a file."""

    path: str
    offset: int
    size: int


def is_file(game: str) -> bool:
    """Whatever exists as a path or looks like one, so that a mistyped path starts no server."""
    return os.path.isfile(game) or any(sign in game for sign in "./\\")  # noqa: PTH113


def is_file_or_folder(game: str) -> bool:
    return is_file(game) or os.path.isdir(game)  # noqa: PTH112


def read_bytes(path: Path, most: int) -> bytes:
    with reading(path) as file:
        # Asking for all of the limit at once would allocate it for every small file.
        data = file.read(min(most + 1, _FIRST_READ_BYTES))
        if len(data) == _FIRST_READ_BYTES:
            data += file.read(most + 1 - _FIRST_READ_BYTES)
    if len(data) > most:
        raise too_large(most)
    return data


def read_span(span: Span) -> bytes:
    with reading(span.path) as file:
        file.seek(span.offset)
        return file.read(span.size)


def too_large(most_bytes: int) -> InvalidInput:
    return InvalidInput("too-large", f"it is over the limit of {most_bytes / 2**20:g} MiB")


@contextmanager
def reading(path: Path | str) -> Iterator[BinaryIO]:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow for a large folder)
            yield file
    except FileNotFoundError:
        raise NotFound("no-such-file", "there is no such file") from None
    except OSError as error:
        raise InvalidInput("unreadable", f"it can't be read: {error.strerror}") from None
    except ValueError:
        raise InvalidInput("unreadable", "no file can have that name") from None


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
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
