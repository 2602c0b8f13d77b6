"""A log as one file: JSON Lines of its pack and then its records, as they are stored."""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.model import Pack
from littletown.events import limits
from littletown.events.canonical import (
    canonical_json,
    canonical_records,
    digest,
    encode,
    read_record,
)
from littletown.events.errors import DamagedLog, InvalidInput, quoted
from littletown.events.formats import check_version
from littletown.events.records import GAME_FORMATS, Created, Record, Sealed
from littletown.services.files.decoding import decode_text

# With room for any indentation. Parsing more than this would make a refusal slow.
_SAVED_PACK_BYTES = 4 * limits.PACK_BYTES
_SAVED_RECORD_BYTES = limits.PACK_BYTES
_TEXT = re.compile(rb"[^ \t\n]")
_END = re.compile(rb"\n|\}[ \t]*\{")
_OPENING = re.compile(rb"[ \t\n]*[{[]\s*(?:[\"{}[]|$)")


class Export(NamedTuple):
    """`records` gives at least one, each with its canonical bytes, and raises at a bad one."""

    pack: Pack
    records: Iterator[tuple[Record, bytes]]
    line_numbers: Sequence[int]
    """Where each record starts in the file, at least for those that were asked for so far."""


class _PackLine(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    hash: str
    pack: msgspec.Raw


def write_export(log: Log) -> bytes:
    pack = encode(_PackLine(log.table.format, log.pack.hash, msgspec.Raw(log.pack.canonical)))
    return b"\n".join([pack, *log.lines, b""])


def read_export(data: bytes) -> Log:
    """Checks the chain and folds it. Whether the moves were legal is for the audit to say."""
    if untouched := _as_written(data):
        pack, records, lines = untouched
        log = Log(pack, records[0], lines[0])
        log.extend(records[1:], lines[1:])
        return log
    pack, entries, _ = _as_saved(data)
    log = Log(pack, *next(entries))
    for record, line in entries:
        log.append(record, line)
    return log


def check_uncut(table: Table) -> None:
    """Every export of a game that has ended is sealed, so one that isn't has lost its end."""
    if table.status == "finished" and not table.sealed:
        cause = "it is cut off: the game has ended and its seal is missing; export it again"
        raise DamagedLog("cut-off", cause).at(table.seq + 1)


def is_export(data: bytes) -> bool:
    """Whether it opens as JSON does, which no scoresheet does, or has a log after some text."""
    try:
        data = _plain(data)
    except DamagedLog:
        return False
    return _OPENING.match(data) is not None or b'\n{"format":' in data[:4096]


def open_export(data: bytes) -> Export:
    if untouched := _as_written(data):
        pack, records, lines = untouched
        return Export(pack, zip(records, lines, strict=True), range(2, len(lines) + 2))
    return _as_saved(data)


def _as_saved(data: bytes) -> Export:
    """However an editor left it. It also finds the cause in a file that is damaged."""
    if len(data) > limits.GAME_FILE_BYTES:
        raise DamagedLog("too-large", f"it is over the limit of {limits.GAME_FILE_BYTES >> 20} MiB")
    data = _plain(data)
    # `Table.add` enforces this limit too, but only after 10,000 records were parsed.
    if data.count(b'"prev":') > limits.RECORDS:
        raise DamagedLog("too-long", f"a game has at most {limits.RECORDS:,} records")
    entries = json_entries(data)
    first = next(entries, None)
    if first is None:
        raise DamagedLog("empty", "it is empty")
    numbers: list[int] = []
    pack, format = _read_pack(first[1])
    return Export(pack, _records(entries, numbers, format), numbers)


def _records(
    entries: Iterator[tuple[int, bytes]], numbers: list[int], stated_format: int
) -> Iterator[tuple[Record, bytes]]:
    """Reads them one by one, and then checks the format that the pack line stated for them."""
    records = []
    for seq, (number, text) in enumerate(entries):
        numbers.append(number)
        record, line = _read_record(text, seq)
        records.append(record)
        yield record, line
    if not records:
        raise DamagedLog("cut-off", "it is cut off after its pack").at(0)
    found = _format_of(records)
    # A log that was cut short may have lost the record that raised its format.
    if found > stated_format or (found < stated_format and type(records[-1].body) is Sealed):
        cause = f"its first line states format {stated_format}, and its records are format {found}"
        raise DamagedLog("wrong-format", cause)


def _format_of(records: Sequence[Record]) -> int:
    """The last format that a record states."""
    if raised := [record.format for record in records if record.format]:
        return raised[-1]
    first = records[0].body
    return first.format if type(first) is Created else 1


def _as_written(data: bytes) -> tuple[Pack, list[Record], list[bytes]] | None:
    """Nearly every file is as `write_export` left it, and can be read in bulk."""
    if len(data) > limits.GAME_FILE_BYTES or not data.startswith(b'{"format":'):
        return None
    first, *lines = data.split(b"\n", limits.RECORDS + 1)
    if len(lines) < 2 or lines.pop() or max(map(len, lines)) > _SAVED_RECORD_BYTES:
        return None
    if (records := canonical_records(lines)) is None:
        return None
    pack, format = _read_pack(_utf8(first))
    return (pack, records, lines) if format == _format_of(records) else None


def _read_record(text: bytes, seq: int) -> tuple[Record, bytes]:
    try:
        if len(text) > _SAVED_RECORD_BYTES:
            raise DamagedLog("too-large", "it is far larger than any record")
        return read_record(text)
    except DamagedLog as error:
        raise error.in_record(seq) from None


def json_entries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each value's line number and UTF-8 text, however JSON Lines were saved or indented."""
    data = _plain(data)
    number, offset = 1, 0
    while text := _TEXT.search(data, offset):
        number += data.count(b"\n", offset, text.start())
        offset = text.start()
        end = _END.search(data, offset)
        entry = data[offset : end.start() if end else None]
        is_line = (end is None or end[0] == b"\n") and entry.rstrip().endswith(b"}")
        whole = entry if is_line else _value_at(data, offset)
        entry = whole or data[offset : offset + _SAVED_PACK_BYTES + 1]
        yield number, _utf8(entry)
        if whole is None:
            return
        number, offset = number + entry.count(b"\n"), offset + len(entry)


def _value_at(data: bytes, start: int) -> bytes | None:
    """The JSON value at `start`, which may span many lines or share one with other values."""
    import json

    size = 4096
    while size <= _SAVED_PACK_BYTES:
        try:
            # In Latin-1 each character is one byte, so the value's end is an offset in `data`.
            _, length = json.JSONDecoder().raw_decode(data[start : start + size].decode("latin-1"))
        except RecursionError:
            break
        except ValueError:
            if start + size >= len(data):
                break
            size *= 4
        else:
            return data[start : start + length]
    return None


def _plain(data: bytes) -> bytes:
    """With one byte for each ASCII character, no byte order mark, and `\\n` for line ends."""
    if b"\0" in data[:4] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            return decode_text(data).encode()
        except InvalidInput as error:
            raise DamagedLog(error.code, error.message) from None
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _utf8(entry: bytes) -> bytes:
    # Guessing at the whole file's encoding would let one damaged byte garble the sound records.
    try:
        entry.decode()
    except UnicodeDecodeError:
        return entry.decode("cp1252", errors="replace").encode()
    return entry


@lru_cache(maxsize=8)
def _read_pack(entry: bytes) -> tuple[Pack, int]:
    """The pack and the log's format. Cached, so that games with one pack share its caches too."""
    try:
        if len(entry) > _SAVED_PACK_BYTES:
            raise DamagedLog("too-large", "its first line is far larger than any pack")
        canonical = canonical_json(entry)
    except DamagedLog as error:
        raise DamagedLog(error.code, f"its first line is no littletown pack: {error}") from None
    loose = msgspec.json.decode(canonical)
    if isinstance(loose, list):
        raise DamagedLog("not-a-log", "this is a JSON list, and a littletown log is JSON Lines")
    if not isinstance(loose, dict) or not {"format", "pack"} <= loose.keys():
        raise DamagedLog("not-a-log", "this is no littletown log: its first line is not a pack")
    check_version("format", loose["format"], len(GAME_FORMATS))
    try:
        found = msgspec.json.decode(canonical, type=_PackLine)
    except msgspec.DecodeError as error:
        raise DamagedLog("bad-pack", f"its pack line is wrong: {quoted(str(error), 160)}") from None
    if (hash := digest(bytes(found.pack))) != found.hash:
        raise DamagedLog(
            "wrong-pack", f"its pack was changed: the hash is {hash}, not {quoted(found.hash, 64)}"
        )
    return stored_pack(bytes(found.pack)), found.format
