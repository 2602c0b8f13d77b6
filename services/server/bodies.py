"""A request's JSON, read within the stated limits."""

import re
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from littletown.events import limits
from littletown.events.canonical import check_nesting
from littletown.events.errors import DamagedLog, quoted
from littletown.events.goods import listed
from littletown.services.client.wire import Malformed

_NO_SUCH_CHOICE = re.compile(r"Invalid enum value .* - at `\$\.(\w+)(\[\.\.\.\])?`")


def read_json(body: bytes, most_bytes: int = limits.REQUEST_BYTES) -> Any:
    if len(body) > most_bytes:
        raise too_large(most_bytes)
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
        raise _with_choices(str(error), shape) from None


def _with_choices(cause: str, shape: Any) -> Malformed:
    refusal, field = misshapen(cause), _NO_SUCH_CHOICE.fullmatch(cause)
    if field and (choices := _choices(get_type_hints(shape).get(field[1]))):
        refusal.message += f"; the choices are {listed(choices)}"
    return refusal


def _choices(hint: object) -> list[str]:
    if get_origin(hint) is Literal:
        return [str(choice) for choice in get_args(hint)]
    return [choice for part in get_args(hint) for choice in _choices(part)]


def too_large(most_bytes: int = limits.REQUEST_BYTES) -> Malformed:
    return Malformed("too-large", f"a request has at most {most_bytes:,} bytes")


def misshapen(cause: str) -> Malformed:
    return Malformed("bad-request", quoted(cause, 300)[1:-1])
