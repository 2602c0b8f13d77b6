"""Makes stdout and stderr safe to write to: in any encoding, and with anyone's text."""

import codecs
import io
import os
import sys
import unicodedata

_HANDLER = "littletown-nearest"
_NEAREST = {
    "→": "->", "←": "<-", "…": "~", "·": ".", "×": "x", "–": "-", "—": "-", "’": "'", "±": "+-",
    "─": "-", "│": "|", "┌": "+", "┬": "+", "┐": "+", "├": "+", "┼": "+", "┤": "+", "└": "+",
    "┴": "+", "┘": "+", "▲": "^", "♣": "T", "≈": "~", "●": "@", "○": "o", "►": ">", "■": "#",
    "✓": "+", "↑": "^", "↓": "v",
}  # fmt: skip
# Control codes, and the marks that reorder the text around them. The newline is allowed.
_CONTROLS = dict.fromkeys(
    [
        *range(10),
        *range(11, 32),
        *range(0x7F, 0xA0),
        *range(0x2028, 0x202F),
        *range(0x2066, 0x206A),
    ],
    "?",
)


def _nearest(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = (
        _NEAREST.get(char)
        or unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode()
        or "?"
        for char in error.object[error.start : error.end]
    )
    return "".join(signs), error.end


codecs.register_error(_HANDLER, _nearest)


def harmless(text: str) -> str:
    """`text` with `?` in place of each control code."""
    return text.translate(_CONTROLS)


def as_shown(text: str, encoding: str) -> str:
    """What a terminal with this encoding will show of `text`, so that it can be measured."""
    return harmless(text).encode(encoding, _HANDLER).decode(encoding)


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def drop_unwritten() -> None:
    """Discards output that can't be written, or Python would report the error again at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
