"""What both front ends say of a request, whatever it asked."""

import itertools
import secrets
from functools import cache

from littletown.services.client.wire import problem

INTERNAL = problem(500, "internal", "the referee failed; its log has the cause")

_numbers = itertools.count(1)


@cache
def _process() -> str:
    """Not drawn at import, or all the workers of one `serve` would have the same."""
    return secrets.token_hex(4)


def request_id() -> str:
    return f"{_process()}-{next(_numbers)}"
