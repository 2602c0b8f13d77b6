"""Text in the encodings that people save it in."""

import codecs

from littletown.events.errors import InvalidInput, quoted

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
            return _tidy(text)
    raise InvalidInput("not-text", "this is not text in UTF-8, UTF-16 or Windows-1252")


def decode_as(data: bytes, encoding: str) -> str:
    """As `decode_text`, in an encoding that someone named. `1250` means Windows-1250."""
    try:
        return _tidy(data.decode(f"cp{encoding}" if encoding.isdigit() else encoding))
    except UnicodeError:
        raise InvalidInput("not-text", f"this is not text in {quoted(encoding)}") from None
    except (LookupError, ValueError):
        raise InvalidInput(
            "unknown-encoding",
            f"there is no encoding {quoted(encoding)}; try one such as utf-8 or windows-1250",
        ) from None


def is_code_page_text(data: bytes) -> bool:
    """Whether it is text that is not Unicode, so that only its words can show its encoding."""
    if b"\0" in data or "cp1252" not in _likely_encodings(data):
        return False
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return not _is_cut_off(data, "utf-8", error)
    return False


def _tidy(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
