"""What both front ends say of a request, whatever it asked."""

import itertools
import secrets

from littletown.services.client.wire import problem

INTERNAL = problem(500, "internal", "the referee failed; its log has the cause")

_PROCESS = secrets.token_hex(4)
_numbers = itertools.count(1)


def request_id() -> str:
    return f"{_PROCESS}-{next(_numbers)}"
