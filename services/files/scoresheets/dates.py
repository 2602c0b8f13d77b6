"""Reads a scoresheet's `date:`, and refuses one that could mean two days."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from littletown.events.errors import quoted
from littletown.services.files.scoresheets.quotes import folded, items
from littletown.services.files.scoresheets.sheet import Header

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|day|sday|nesday|rsday|urday)?\b"
_TIME = r"(?:t|\bat )?(?<!\d)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d\d)?"
_FILLER = re.compile(rf"{_WEEKDAY}|{_TIME}|(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b|[年月日]")
_YEARS = range(1970, 2200)


def stated_time(header: Header) -> int:
    """Noon in UTC, which most time zones show as the same day, in milliseconds. 0 if blank."""
    written = ", ".join(item for item, _ in items(header.value))
    if not written:
        return 0
    days = sorted(_readings(folded(written))) if len(written) < 100 else []
    if not days:
        raise header.line.refusal(
            f"{quoted(written)} is not a date from {_YEARS[0]} to {_YEARS[-1]}; "
            "write it as 2026-03-01 or 1 March 2026"
        )
    if len(days) > 1:
        spoken = " or ".join(
            f"{d.day} {_MONTHS.split()[d.month - 1].title()} {d.year}" for d in days
        )
        raise header.line.refusal(
            f"the date {quoted(written)} is ambiguous: it may be {spoken}; "
            f"write {' or '.join(map(str, days))}"
        )
    return int(datetime.combine(days[0], time(12), UTC).timestamp()) * 1000


def _readings(text: str) -> set[date]:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", _FILLER.sub(" ", text).strip())
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    if len(parts) != 3:
        return set()
    if len(parts[0]) == 4 and parts[0].isdecimal():
        orders = ["ymd"]
    elif re.fullmatch(r"\d+\. ?\d+\. ?\d+\.?", text):
        # Those who write dots put the day first.
        orders = ["dmy"]
    elif re.fullmatch(r"\d\d-\d\d-\d\d", text):
        orders = ["dmy", "mdy", "ymd"]
    else:
        orders = ["dmy", "mdy"]
    days = set()
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        with suppress(ValueError, OverflowError):
            found = date(int(year) + (2000 if len(year) == 2 else 0), _month(month), int(day))
            days |= {found} if found.year in _YEARS else set()
    return days


def _month(word: str) -> int:
    for number, name in enumerate(_MONTHS.split(), 1):
        if len(word) >= 3 and name.startswith(word):
            return number
    return int(word)
