"""A referee that dies in the middle of its work."""

from contextlib import contextmanager
from unittest.mock import patch


class Crash(Exception):
    pass


@contextmanager
def crash_after(journal, writes):
    """The journal stores this many messages, and its caller never hears of the last."""
    append, made = journal.append, 0

    async def counted(*args, **options):
        nonlocal made
        sequence = await append(*args, **options)
        made += 1
        if made == writes:
            raise Crash
        return sequence

    with patch.object(journal, "append", counted):
        yield
