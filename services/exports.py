"""A log as one file: JSON Lines of its pack and then its records, as they are stored."""

import msgspec

from littletown.aggregate.log import Log
from littletown.aggregate.pack import Pack
from littletown.aggregate.pack_check import stored_pack
from littletown.events import limits
from littletown.events.canonical import canonical_json, check_versions, digest, encode, read_record
from littletown.events.errors import DamagedLog, InvalidInput, quoted
from littletown.events.records import FORMAT, Record


class _PackLine(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    hash: str
    pack: msgspec.Raw


def write_export(log: Log) -> bytes:
    pack = encode(_PackLine(FORMAT, log.pack.hash, msgspec.Raw(log.pack.canonical)))
    return b"\n".join([pack, *log.lines, b""])


def read_export(data: bytes) -> Log:
    """Checks the chain and folds it. Whether the moves were legal is for the audit to say."""
    lines = [line for line in data.split(b"\n") if line.strip()]
    if len(lines) > limits.RECORDS + 1:
        raise DamagedLog("too-long", f"a game has at most {limits.RECORDS:,} records")
    if not lines:
        raise DamagedLog("empty", "it is empty")
    pack = _read_pack(lines[0])
    if len(lines) == 1:
        raise DamagedLog("cut-off", "it is cut off after its pack").at(0)
    log = Log(pack, *_read_record(lines[1], 0))
    for seq, line in enumerate(lines[2:], 1):
        log.append(*_read_record(line, seq))
    return log


def _read_pack(line: bytes) -> Pack:
    try:
        found = msgspec.json.decode(canonical_json(line), type=_PackLine)
        check_versions(found.format)
        if digest(bytes(found.pack)) != found.hash:
            raise DamagedLog("wrong-pack", "the pack does not match its hash")
        return stored_pack(bytes(found.pack))
    except (msgspec.DecodeError, InvalidInput) as error:
        raise DamagedLog("not-a-log", f"this is no littletown log: {quoted(str(error))}") from None


def _read_record(line: bytes, seq: int) -> tuple[Record, bytes]:
    try:
        return read_record(line)
    except DamagedLog as error:
        raise type(error)(error.code, f"record {seq}: {error.message}").at(seq) from None
