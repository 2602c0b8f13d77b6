"""The backup file, as docs/backup.md describes it. Only one entry is ever in memory."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from littletown.events.errors import DamagedLog, InvalidInput, NewerFormat
from littletown.events.records import Hex32, Milliseconds
from littletown.services.store.broker import Entry
from littletown.services.store.broker.entry import check_headers, full_subject, message_size

FORMAT = 1
_MAGIC = b"littletown backup "
_LINE_BYTES = 128 * 1024
# No NATS server takes a larger message.
_ENTRY_BYTES = 64 * 1024 * 1024


class _Head(Struct):
    time: Milliseconds
    key: Hex32 | None


class _Label(Struct, tag_field="kind", tag="entry", omit_defaults=True):
    subject: str
    size: Annotated[int, Meta(ge=0, le=_ENTRY_BYTES)]
    headers: dict[str, str] = {}


class _End(Struct, tag_field="kind", tag="end"):
    sha256: str


_decode_label = msgspec.json.Decoder(_Label | _End).decode


class Contents(Struct):
    """`key` is the public half of the key that was in use where the backup was taken."""

    time: int
    key: str | None
    entries: int = 0
    games: int = 0
    tournaments: int = 0
    packs: int = 0
    players: int = 0


class _Census:
    """Counts entries by kind. It keeps the subjects, which is a few dozen bytes for each game."""

    def __init__(self, head: _Head) -> None:
        self.contents = Contents(head.time, head.key)
        self._seen: set[str] = set()

    def count(self, subject: str) -> None:
        self.contents.entries += 1
        kind = subject.partition(".")[0]
        if kind in ("game", "tournament", "pack", "player") and subject not in self._seen:
            self._seen.add(subject)
            self.contents.games += kind == "game"
            self.contents.tournaments += kind == "tournament"
            self.contents.packs += kind == "pack"
            self.contents.players += kind == "player"


class BackupWriter:
    """The file is not a valid backup until `finish` has written its last line."""

    def __init__(self, file: IO[bytes], time: int, key: str | None) -> None:
        head = _Head(time, key)
        self._file = file
        self._packer = zlib.compressobj(wbits=31)
        self._hash = hashlib.sha256()
        self._census = _Census(head)
        self._write(b"%s%d\n%s\n" % (_MAGIC, FORMAT, msgspec.json.encode(head)))

    def add(self, entry: Entry) -> None:
        label = _Label(entry.subject, len(entry.data), entry.headers)
        self._write(b"%s\n%s\n" % (msgspec.json.encode(label), entry.data))
        self._census.count(entry.subject)

    def finish(self) -> Contents:
        self._write(msgspec.json.encode(_End(self._hash.hexdigest())) + b"\n")
        self._file.write(self._packer.flush())
        return self._census.contents

    def _write(self, data: bytes) -> None:
        self._hash.update(data)
        self._file.write(self._packer.compress(data))


class BackupReader:
    """`contents` and `largest` are known, and the file is sound, once `entries` has ended."""

    contents: Contents

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.largest = 0

    def entries(self) -> Iterator[Entry]:
        try:
            yield from self._entries(_unpacked(self._file))
        except EOFError:
            raise DamagedLog("cut-off", "the backup is cut off") from None
        except (gzip.BadGzipFile, zlib.error, msgspec.DecodeError, ValueError, RecursionError):
            raise _damaged("part of it can't be read") from None

    def _entries(self, text: IO[bytes] | gzip.GzipFile) -> Iterator[Entry]:
        hash = hashlib.sha256(first := text.readline(64))
        _check_format(first)
        hash.update(line := _line(text))
        census = _Census(msgspec.json.decode(line, type=_Head))
        while isinstance(label := _decode_label(line := _line(text)), _Label):
            data = text.read(label.size + 1)
            if len(data) <= label.size:
                raise EOFError
            hash.update(line + data)
            census.count(label.subject)
            entry = Entry(label.subject, census.contents.entries, data[:-1], label.headers)
            _check_storable(entry)
            self.largest = max(self.largest, message_size(entry.data, entry.headers))
            yield entry
        if label.sha256 != hash.hexdigest():
            raise _damaged("it doesn't match its checksum")
        if text.read(1):
            raise _damaged("something follows its end")
        self.contents = census.contents


def is_backup(file: IO[bytes]) -> bool:
    try:
        return _unpacked(file).read(len(_MAGIC)) == _MAGIC
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return False


def _unpacked(file: IO[bytes]) -> IO[bytes] | gzip.GzipFile:
    """Browsers and archivers unpack a .gz unasked, so that form is read too."""
    file.seek(0)
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.GzipFile(fileobj=file, mode="rb") if packed else file


def _line(text: IO[bytes] | gzip.GzipFile) -> bytes:
    line = text.readline(_LINE_BYTES)
    if len(line) < _LINE_BYTES and not line.endswith(b"\n"):
        raise EOFError
    return line


def _check_format(line: bytes) -> None:
    if not line.startswith(_MAGIC):
        raise InvalidInput(
            "not-a-backup",
            "it is not a file from `littletown backup`; a single game goes in with `import`",
        )
    version = int(line.removeprefix(_MAGIC))
    if version > FORMAT:
        raise NewerFormat(
            "newer-format",
            f"it was written by a newer littletown: it has backup format {version}, "
            f"and this one reads up to {FORMAT}",
        )


def _check_storable(entry: Entry) -> None:
    try:
        full_subject(entry.subject)
        check_headers(entry.headers)
    except InvalidInput as error:
        raise _damaged(f"in entry {entry.sequence}, {error}") from None


def _damaged(why: str) -> DamagedLog:
    return DamagedLog("damaged-backup", f"the backup is damaged: {why}")
