"""A tournament as one zip file, and reading one that may have been made to do harm."""

import io
import os
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from littletown.events import limits
from littletown.events.canonical import encode
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, quoted
from littletown.events.records import GameId, Hex32, Hex64, Stored

MANIFEST = "manifest.json"
LOG = "tournament.jsonl"
STANDINGS = "standings.json"

# Logs compress about tenfold, and a zip bomb a thousandfold.
_MOST_COMPRESSION = 100
_LARGEST_READ_BYTES = 64 * 1024 * 1024
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Manifest(Stored, frozen=True):
    """The length and last hash of the tournament's log, signed by the referee.

    The log holds the hash of each game's last record, so the signature covers the games too.
    """

    kind: Literal["tournament"]
    format: int
    tournament: GameId
    records: int
    head: Hex32
    key: Hex32
    signature: Hex64 | None = None

    @property
    def message(self) -> bytes:
        return encode(replace(self, signature=None))


def game_member(game: str) -> str:
    return f"games/{game}.jsonl"


def is_archive(path: Path | str) -> bool:
    """By its content, whatever it is called. Some browsers unpack what they download."""
    try:
        if not os.path.isfile(path):  # noqa: PTH113 (pathlib is slow for a large folder)
            return Path(path, MANIFEST).is_file() and Path(path, LOG).is_file()
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    except OSError:
        return False


class Archive:
    """Reads members in memory only, so a name such as `../x` can't touch the disk."""

    def __init__(self, zipped: zipfile.ZipFile, size: int) -> None:
        self._zipped = zipped
        files = [info for info in zipped.infolist() if not _is_packaging(info)]
        unpacked_bytes = sum(info.file_size for info in files)
        if unpacked_bytes > max(_LARGEST_READ_BYTES, _MOST_COMPRESSION * size):
            raise DamagedLog("too-large", f"it unpacks to over {_MOST_COMPRESSION} times its size")
        # Unpacking an archive and zipping its folder puts that folder in front of every name.
        manifests = [info.filename for info in files if Path(info.filename).name == MANIFEST]
        if not manifests:
            raise DamagedLog("not-an-archive", f"it is no tournament archive: it has no {MANIFEST}")
        folder = min(manifests, key=len).removesuffix(MANIFEST)
        self.members = {info.filename.removeprefix(folder): info for info in files}
        if len(self.members) < len(files):
            raise DamagedLog("bad-archive", "it has two files of one name")

    @property
    def games(self) -> list[str]:
        return [n for n in self.members if n.startswith("games/") and n.endswith(".jsonl")]

    def read(self, name: str, most: int) -> bytes:
        info = self.members.get(name)
        if info is None:
            raise DamagedLog("missing-file", "it is missing from the archive")
        if info.file_size > most:
            raise DamagedLog("too-large", f"it is over the limit of {most / 2**20:g} MiB")
        # With bzip2 or LZMA, `zipfile` unpacks without a limit before it checks the size.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DamagedLog("bad-archive", "it is compressed by another method than deflate")
        try:
            with self._zipped.open(info) as member:
                return member.read(info.file_size + 1)
        except _ZIP_FAULTS as error:
            raise _unzippable(error) from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        file = _zipped(path) if path.is_dir() else _ShortReads(io.FileIO(path))
        size = file.seek(0, io.SEEK_END)
    except FileNotFoundError:
        raise NotFound("no-such-file", "there is no such file") from None
    except OSError as error:
        raise InvalidInput("unreadable", f"it can't be read: {error.strerror}") from None
    with file:
        _check_size(size)
        try:
            zipped = zipfile.ZipFile(file)
        except _ZIP_FAULTS as error:
            raise _unzippable(error) from None
        with zipped:
            yield Archive(zipped, size)


def _zipped(folder: Path) -> io.BytesIO:
    """An unpacked archive as a zip again, so that there is one reader."""
    files = sorted(_files_under(folder))
    _check_size(sum(file.stat().st_size for file in files))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for file in files:
            name = file.relative_to(folder).as_posix().encode(errors="replace").decode()
            zipped.writestr(name, file.read_bytes())
    return buffer


def _files_under(folder: Path) -> Iterator[Path]:
    """By the rules of `walk.game_files`: links come last, and only to what was not seen yet."""
    seen, pending = set[str](), deque([folder])
    while pending:
        path = pending.popleft()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        if path.is_file():
            yield path
        elif path.is_dir():
            inside = sorted(path.glob("[!.]*"))
            pending.extendleft(each for each in reversed(inside) if not each.is_symlink())
            pending.extend(each for each in inside if each.is_symlink())


def _check_size(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise DamagedLog("too-large", f"it is over the limit of {limits.ARCHIVE_BYTES >> 30} GiB")


class _ShortReads(io.BufferedReader):
    """Refuses huge reads: `zipfile` reads a zip's list of files whole, however long it is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _LARGEST_READ_BYTES:
            cause = f"it has a part of over {_LARGEST_READ_BYTES >> 20} MiB"
            raise DamagedLog("too-large", cause)
        return super().read(size)


def _is_packaging(info: zipfile.ZipInfo) -> bool:
    name = info.filename
    return name.startswith("__MACOSX/") or name.endswith(("/", ".DS_Store"))


def _unzippable(error: Exception) -> DamagedLog:
    return DamagedLog("bad-archive", f"it can't be unzipped: {quoted(str(error), 100)}")
