"""Where a name or a list item starts and ends, and the quotes that protect an unusual one."""

import re
import unicodedata
from collections.abc import Iterator

COLONS = ":：﹕︓"
COMMAS = ",;，；、､﹐﹑﹔،؛"
HASHES = "#＃"
BLANKS = r"\s\u200b\u200e\u200f\u2060\ufeff"
"""For a character class: spaces, and the invisible marks that pasting leaves behind."""

_BLANK = re.compile(f"[{BLANKS}]*+")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"|[“„]([^“”„]*+)[”“]')
_PLAIN = re.compile(r"\w[\w .'’-]*")


def trimmed(text: str) -> str:
    return text[_past_blanks(text, 0) : len(text) - _past_blanks(text[::-1], 0)]


def folded(text: str) -> str:
    """Words as they are compared: lower case, ordinary widths, single spaces, nothing unseen."""
    if not text.isascii():
        text = "".join(char for char in text if unicodedata.category(char) != "Cf")
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.casefold().split())


def unquoted(text: str, start: int = 0) -> tuple[str, int] | None:
    """What the quotes at `start` hold, and where the next thing begins. None without quotes."""
    found = _QUOTED.match(text, _past_blanks(text, start))
    if found is None:
        return None
    inside = found[2] if found[1] is None else found[1].replace('""', '"')
    return inside, _past_blanks(text, found.end())


def items(text: str, separators: str = COMMAS) -> Iterator[tuple[str, bool]]:
    """A list's items up to any comment, each with whether it was quoted. None is empty."""
    ends = separators + HASHES
    gap, bare = re.compile(f"[{BLANKS}{separators}]*+"), re.compile(f"[^{ends}]*+")
    at = 0
    while (at := _past(gap, text, at)) < len(text) and text[at] not in HASHES:
        quote = unquoted(text, at)
        # In `"Ace" Smith` the quotes are part of the name.
        if quote and (text[quote[1] : quote[1] + 1] in ends or text[quote[1] - 1] in ends):
            item, at = quote
        else:
            quote, start, at = None, at, _past(bare, text, at)
            item = trimmed(text[start:at])
        if item.strip():
            yield item, quote is not None


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def is_plain(text: str) -> bool:
    """Whether `text` reads back unchanged without quotes, wherever it stands."""
    letters = "".join(char for char in text if not unicodedata.category(char).startswith("M"))
    return _PLAIN.fullmatch(letters) is not None and text == text.strip()


def _past_blanks(text: str, start: int) -> int:
    return _past(_BLANK, text, start)


def _past(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
