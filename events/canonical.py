"""The one JSON form of a record, its hash, and the bytes that are signed."""

from hashlib import sha256
from typing import Any, NoReturn, Protocol

import msgspec
from msgspec.structs import replace

from littletown.events import limits
from littletown.events.errors import DamagedLog, quoted
from littletown.events.formats import check_version, newer
from littletown.events.records import GAME_FORMATS, Record, Sealed

_encoder = msgspec.json.Encoder(order="sorted")
encode = _encoder.encode
"""Canonical bytes: UTF-8, keys sorted, no spaces, and only the escapes that JSON requires."""

_decode = msgspec.json.Decoder(Record).decode
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""All that msgspec raises for bytes that it can't decode."""


class Signer(Protocol):
    """A key, as the layers without I/O see it. Both texts are hexadecimal."""

    @property
    def public(self) -> str: ...

    def sign(self, message: bytes) -> str: ...


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def decode(line: bytes) -> Record:
    try:
        return _decode(line)
    except UNREADABLE as error:
        raise why_unreadable(line, error, "a littletown record", len(GAME_FORMATS)) from None


def read_record(line: bytes) -> tuple[Record, bytes]:
    """The record and its canonical bytes, from a line that an editor may have reformatted."""
    record = decode(line)
    return record, canonical_bytes(record, line)


def canonical_bytes(record: msgspec.Struct, line: bytes) -> bytes:
    """Encodes a record decoded from `line`. Refuses a line that spells out a default value."""
    canonical = encode(record)
    if canonical != line and canonical != canonical_json(line):
        raise DamagedLog("not-canonical", "it spells out a value that records leave out")
    return canonical


def canonical_records(lines: list[bytes]) -> list[Record] | None:
    """The records, if every line is one in canonical form."""
    try:
        records = list(map(_decode, lines))
    except UNREADABLE:
        return None
    return records if _encoder.encode_lines(records) == b"\n".join([*lines, b""]) else None


def canonical_json(text: bytes) -> bytes:
    """Any JSON in canonical form. Duplicate keys are refused, as readers differ on which wins."""
    import json

    try:
        value = json.loads(
            text.decode(),
            object_pairs_hook=_without_duplicates,
            parse_int=_whole_number,
            parse_float=_refuse_number,
            parse_constant=_refuse_number,
        )
        check_nesting(value)
        return encode(value)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
            raise DamagedLog("cut-off", "it is cut off in the middle") from None
        raise DamagedLog("not-json", f"it is not JSON ({quoted(str(error), 80)})") from None
    except UnicodeError:
        raise DamagedLog("not-json", "it holds text that is not Unicode") from None


def check_nesting(value: object, depth: int = 1) -> None:
    if isinstance(value, (dict, list)):
        if depth > limits.NESTING:
            raise _too_deep()
        for child in value.values() if isinstance(value, dict) else value:
            if isinstance(child, (dict, list)):
                check_nesting(child, depth + 1)


def why_unreadable(line: bytes, error: Exception, what: str, newest_format: int) -> DamagedLog:
    """The error to raise for a line that did not decode as `what`."""
    try:
        loose = msgspec.json.decode(canonical_json(line))
        body = loose.get("body") if isinstance(loose, dict) else None
        if not isinstance(body, dict):
            return DamagedLog("not-a-record", f"it is JSON, but not {what}")
        check_version("format", loose.get("format", body.get("format", 1)), newest_format)
    except DamagedLog as cause:
        return cause
    except msgspec.DecodeError:
        pass
    detail = quoted(str(error), 160)[1:-1]
    if detail.startswith("Invalid value") and detail.endswith((".kind`", ".fact`")):
        return newer(f"a kind of record or fact that this one doesn't know ({detail})")
    return DamagedLog("bad-record", detail)


def receipt_message(game: str, seq: int, hash: str) -> bytes:
    return encode({"game": game, "hash": hash, "kind": "receipt", "seq": seq})


def seal_message(record: Record) -> bytes:
    assert isinstance(record.body, Sealed)
    return encode(replace(record, body=replace(record.body, signature=None)))


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise DamagedLog("duplicate-key", f"it has the key {quoted(key)} twice")
        fields[key] = value
    return fields


def _whole_number(text: str) -> int:
    if len(text) > 17 or abs(number := int(text)) >= 2**53:
        _refuse_number(text)
    return number


def _refuse_number(text: str) -> NoReturn:
    raise DamagedLog("bad-number", f"{quoted(text, 24)} is not a whole number below 2^53")


def _too_deep() -> DamagedLog:
    return DamagedLog("too-deep", f"it is nested deeper than {limits.NESTING} levels")
