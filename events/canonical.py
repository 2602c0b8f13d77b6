"""The one JSON form of a record, its hash, and the bytes that are signed."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NoReturn, Protocol

import msgspec
from msgspec.structs import replace

from littletown.events import limits
from littletown.events.errors import DamagedLog, NewerFormat, quoted
from littletown.events.records import FORMAT, RULES, Record, Sealed

encode = msgspec.json.Encoder(order="sorted").encode
"""Canonical bytes: UTF-8, keys sorted, no spaces, and only the escapes that JSON requires."""

_decode = msgspec.json.Decoder(Record).decode
_VERSIONS = {"format": FORMAT, "rules": RULES}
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
        raise why_unreadable(line, error, "a littletown record", _VERSIONS) from None


def read_record(line: bytes) -> tuple[Record, bytes]:
    """A line from a file that may have been saved anew, and its canonical bytes."""
    record = decode(line)
    return record, canonical_bytes(record, line)


def canonical_bytes(record: msgspec.Struct, line: bytes) -> bytes:
    """Those of a record that was decoded from `line`, which must say no more than they do."""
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
    return records if list(map(encode, records)) == lines else None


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


def check_version(what: str, found: object, known: int) -> None:
    if type(found) is not int:
        raise DamagedLog("bad-version", f"its {what} version is not a whole number")
    if found > known:
        raise _newer(f"{what} version {found}, and this one reads up to {known}")
    if found != known:
        raise DamagedLog("bad-version", f"there is no {what} version {found}")


def why_unreadable(
    line: bytes, error: Exception, what: str, versions: Mapping[str, int]
) -> DamagedLog:
    """For a line that is not `what`. `versions` has the fields of a body that pin one."""
    try:
        loose = msgspec.json.decode(canonical_json(line))
        body = loose.get("body") if isinstance(loose, dict) else None
        if not isinstance(body, dict):
            return DamagedLog("not-a-record", f"it is JSON, but not {what}")
        for field, known in versions.items():
            check_version(field, body.get(field, known), known)
    except DamagedLog as cause:
        return cause
    except msgspec.DecodeError:
        pass
    detail = quoted(str(error), 160)[1:-1]
    if detail.startswith("Invalid value") and detail.endswith((".kind`", ".fact`")):
        return _newer(f"a kind of record or fact that this one doesn't know ({detail})")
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


def _newer(what: str) -> NewerFormat:
    return NewerFormat("newer-format", f"it was written by a newer littletown: it has {what}")


def _too_deep() -> DamagedLog:
    return DamagedLog("too-deep", f"it is nested deeper than {limits.NESTING} levels")
