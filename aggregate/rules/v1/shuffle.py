"""A shuffle that any language can repeat. docs/format.md gives it with test vectors."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from struct import unpack
from typing import TypeVar

T = TypeVar("T")


def words(key: str, label: str) -> Iterator[int]:
    """The endless 32-bit big-endian words of SHA-256("KEY:LABEL:0"), then of "KEY:LABEL:1" …"""
    for block in count():
        yield from unpack(">8I", sha256(f"{key}:{label}:{block}".encode()).digest())


def below(bound: int, source: Iterator[int]) -> int:
    # Words past the last whole multiple of `bound` would favour the low results.
    fair = 2**32 - 2**32 % bound
    while (word := next(source)) >= fair:
        pass
    return word % bound


def shuffled(items: Iterable[T], key: str, label: str) -> list[T]:
    """Fisher and Yates's shuffle, from the last item down."""
    result, source = list(items), words(key, label)
    for last in range(len(result) - 1, 0, -1):
        other = below(last + 1, source)
        result[last], result[other] = result[other], result[last]
    return result
