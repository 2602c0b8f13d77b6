"""What the journal stores, and the names under which it may be stored."""

import re
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from littletown.events.errors import InvalidInput, quoted

STREAM = "LITTLETOWN"
PREFIX = "littletown.log."
GUARD = "Nats-Expected-Last-Subject-Sequence"
EARLIER = "Littletown-Earlier"
"""The sequences of the messages before this one. They would mean nothing in a copy."""

_LONGEST_SUBJECT = 200
# The guard and the lines around the headers, which count toward the server's limit.
_FRAMING_BYTES = 80
_SUBJECT = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)
_PATTERN = re.compile(r"(([\w-]+|\*)\.)*([\w-]+|\*|>)", re.ASCII)
_HEADER_NAME = re.compile(r"(?!nats-|status$|description$)[\w-]+", re.ASCII | re.IGNORECASE)


class Entry(msgspec.Struct, frozen=True):
    """One stored message. Sequences rise through the whole journal, so a subject's have gaps."""

    subject: str
    sequence: int
    data: bytes
    headers: dict[str, str]

    def same_as(self, other: "Entry") -> bool:
        """Whether the two differ in nothing but their sequences."""
        return (self.subject, self.data, self.headers) == (other.subject, other.data, other.headers)


@lru_cache(maxsize=4096)
def full_subject(subject: str) -> str:
    return _full(subject, _SUBJECT)


def full_pattern(pattern: str) -> str:
    return _full(pattern, _PATTERN)


def _full(name: str, form: re.Pattern[str]) -> str:
    if len(name) > _LONGEST_SUBJECT or not form.fullmatch(name):
        raise InvalidInput(
            "bad-subject",
            f"{quoted(name)} can't name anything stored: use up to {_LONGEST_SUBJECT} "
            "of A-Z, a-z, 0-9, - and _, with single dots between the parts",
        )
    return PREFIX + name


def check_headers(headers: Mapping[str, str]) -> None:
    """Refuse a header that NATS would act on, or that would not come back as it was given."""
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or not value.isprintable() or value != value.strip():
            raise InvalidInput("bad-header", f"the header {quoted(name)} can't be stored as it is")


def message_size(data: bytes, headers: Mapping[str, str] | None) -> int:
    size = len(data) + _FRAMING_BYTES
    for name, value in headers.items() if headers else ():
        size += len(f"{name}: {value}\r\n".encode())
    return size


def own_headers(head: bytes) -> dict[str, str]:
    """The headers in a message's block of them, without those for NATS and `EARLIER`."""
    headers = {}
    for line in head.decode(errors="replace").split("\r\n")[1:-2]:
        if not line.startswith(("Nats-", EARLIER)):
            name, colon, value = line.partition(":")
            if colon:
                headers[name] = value.strip()
    return headers
