"""Splits a file into the logs that were joined in it, as by `cat a.jsonl b.jsonl`.

It looks only for each log's pack line and parses nothing, so damaged records spoil no other log.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

from littletown.events import limits

_BLOCK_BYTES = 256 * 1024
# Room for what stands between a pack line's start and its "pack" key, indented and in UTF-32.
_OPENING_BYTES = 2048
# A file that never ends, or is no log at all, must still get a quick refusal.
_SEARCH_BYTES = 4 * limits.GAME_FILE_BYTES

_PACK_KEY = re.compile(rb'"pack"\s{0,16}:\s{0,16}\{')
_WIDE_PACK_KEY = re.compile(rb'"\0*+p\0*+a\0*+c\0*+k\0*+"[\s\0]{0,64}:[\s\0]{0,64}\{')
_OTHER_KEYS = re.compile(rb'\{\s*(?:"(?:format|hash)"\s*:[^,]*,\s*)+')
_END_OF_HASH = re.compile(rb'[0-9a-f]{16}", ?\Z')
_BYTE_ORDER_MARK = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|(?:\0\0)?\xfe\xff)[\s\0]*\Z")


def split_logs(file: BinaryIO) -> Iterator[tuple[int, bytes | None]]:
    """Each log's offset and bytes, or None for one over the limit. Any other file is one part."""
    buffer, offset, dropped, searched, has_pack = bytearray(), 0, 0, 0, False
    while dropped < _SEARCH_BYTES and (block := file.read(_BLOCK_BYTES)):
        buffer += block
        pack_key = _WIDE_PACK_KEY if b"\0" in block else _PACK_KEY
        while key := pack_key.search(buffer, searched):
            start, searched = _start_of_log(buffer, key.start()), key.end()
            if start is None:
                continue
            # Text before the first pack is a log only if it has records.
            if start and (has_pack or dropped or b'"prev"' in buffer[:start]):
                yield offset, _within_limit(buffer[:start], dropped)
                del buffer[:start]
                offset, dropped, searched = offset + dropped + start, 0, searched - start
            has_pack = True
        searched = max(searched, len(buffer) - _OPENING_BYTES)
        spare = len(buffer) - 2 * _OPENING_BYTES
        if dropped + spare > limits.GAME_FILE_BYTES:
            del buffer[:spare]
            dropped, searched = dropped + spare, searched - spare
    yield offset, _within_limit(buffer, dropped)


def _within_limit(part: bytearray, dropped: int) -> bytes | None:
    return None if dropped or len(part) > limits.GAME_FILE_BYTES else bytes(part)


def _start_of_log(buffer: bytearray, key: int) -> int | None:
    """Where the pack line with its "pack" key at `key` starts. None if the key is another's."""
    earliest = max(0, key - _OPENING_BYTES)
    before = bytes(buffer[earliest:key])
    brace = max(0, before.rfind(b"{"))
    opening, lead = before[brace:].replace(b"\0", b""), before[:brace]
    mark = _BYTE_ORDER_MARK.search(lead[-64:])
    begins_line = mark or lead.rstrip(b"\0")[-1:] in b"\r\n"
    if not (_OTHER_KEYS.fullmatch(opening) or (opening.strip() == b"{" and begins_line)):
        # A pack line whose first bytes are damaged still has its hash before the key.
        return earliest + before.rfind(b"\n") + 1 if _END_OF_HASH.search(before[-20:]) else None
    if mark:
        lead = lead.removesuffix(mark[0])
    elif buffer.startswith((b"\0", b"\xfe\xff")):
        # In big-endian text, the zero bytes before the brace are part of it.
        lead = lead.rstrip(b"\0")
    return earliest + len(lead)
