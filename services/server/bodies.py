"""A request's JSON, read within the stated limits."""

from typing import Any

import msgspec

from littletown.events import limits
from littletown.events.canonical import check_nesting
from littletown.events.errors import DamagedLog, quoted
from littletown.services.wire import Malformed


def read_json(body: bytes) -> Any:
    if len(body) > limits.REQUEST_BYTES:
        raise too_large()
    try:
        value = msgspec.json.decode(body)
        if body.count(b"[") + body.count(b"{") > limits.NESTING:
            check_nesting(value)
    except (RecursionError, DamagedLog):
        raise Malformed(
            "too-deep", f"the request is nested deeper than {limits.NESTING} levels"
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Malformed("not-json", f"the request is not JSON: {quoted(str(error), 120)}") from None
    return value


def shaped(value: object, shape: Any) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise misshapen(str(error)) from None


def too_large() -> Malformed:
    return Malformed("too-large", f"a request has at most {limits.REQUEST_BYTES:,} bytes")


def misshapen(cause: str) -> Malformed:
    return Malformed("bad-request", quoted(cause, 300)[1:-1])
