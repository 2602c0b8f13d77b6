"""Text in the encodings that people save it in."""

import codecs

from littletown.events.errors import InvalidInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ENDS_EARLY = ("unexpected end of data", "truncated data")


def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, and give every line the end `\\n`."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            if _is_cut_off(data, encoding, error):
                raise InvalidInput("cut-off", "it is cut off in the middle of a letter") from None
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise InvalidInput("not-text", "this is not text in UTF-8, UTF-16 or Windows-1252")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 8:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    return ("utf-8", "cp1252")


def _is_cut_off(data: bytes, encoding: str, error: UnicodeDecodeError) -> bool:
    if error.reason not in _ENDS_EARLY:
        return False
    before = data.decode(encoding, errors="ignore")
    # After plain ASCII, a last byte may be a whole letter of Windows-1252.
    return "\0" not in before and not (encoding == "utf-8" and before.isascii())
