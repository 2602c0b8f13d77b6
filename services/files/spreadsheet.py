"""CSV for spreadsheets, in which nobody's text becomes a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import TextIO

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def write_csv(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers stay numbers, None is an empty cell, and all else is quoted text."""
    # Quoting all text also keeps a `;` in it from starting a cell where `;` is the separator.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(out, lineterminator="\n").writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    write_csv(out, header, rows)
    return out.getvalue()


def csv_download(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte order mark, without which Excel reads it in the local code page."""
    return csv_text(header, rows).encode("utf-8-sig")


def _cell(value: object) -> object:
    if value is None or isinstance(value, Number):
        return value
    text = str(value)
    # Spreadsheets skip leading blanks, and some read the full-width signs as the plain ones.
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    risky = first.startswith(_STARTS_A_FORMULA) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text
