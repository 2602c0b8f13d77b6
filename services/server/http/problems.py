"""Every refusal as RFC 9457 problem details."""

import re
from typing import Any, get_args

import msgspec
import structlog
from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.openapi.datastructures import ResponseSpec

from littletown.aggregate.game.table import Status
from littletown.events.errors import LittleTownError
from littletown.services.client import wire
from littletown.services.server.bodies import misshapen, too_large
from littletown.services.server.requests import INTERNAL

MEDIA_TYPE = "application/problem+json"

_MEANINGS = {
    400: "The request is malformed.",
    401: "The token is wrong, or one is needed.",
    403: "This caller may not do that.",
    404: "There is no such thing.",
    409: "The request no longer fits what is stored.",
    413: "The request is too large.",
    422: "The request is understood, and breaks a rule.",
    429: "The caller is past a limit. `Retry-After` says how long to wait.",
    500: "A stored log is damaged.",
    503: "NATS is out of reach. Try again later.",
}
_ON_EVERY_ROUTE = (400, 401, 429, 500, 503)

logger = structlog.get_logger()


def refusals(*statuses: int) -> dict[int, ResponseSpec]:
    """For the OpenAPI document: these refusals, and those that any route can give."""
    return {
        status: ResponseSpec(
            wire.Problem,
            generate_examples=False,
            description=_MEANINGS[status],
            media_type=MEDIA_TYPE,
        )
        for status in sorted({*statuses, *_ON_EVERY_ROUTE})
    }


def explain(error: Exception) -> tuple[wire.Problem, dict[str, str]]:
    """The problem details and response headers for an error."""
    headers: dict[str, str] = {}
    if isinstance(error, LittleTownError):
        problem = wire.problem_of(error)
    elif isinstance(error, HTTPException) and error.status_code < 500:
        problem, headers = _from_litestar(error), dict(error.headers or {})
    elif isinstance(error, HTTPException) and "disconnected" in error.detail:
        problem = wire.problem_of(misshapen("the request was cut off"))
    else:
        logger.error("request failed", exc_info=error)
        problem = INTERNAL
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif problem.status in (429, 503):
        headers["Retry-After"] = str(error.seconds if isinstance(error, wire.TooFast) else 1)
    return problem, headers


def refuse(request: Request[Any, Any, Any], error: Exception) -> Response[wire.Problem]:
    problem, headers = explain(error)
    request.scope["state"]["code"] = problem.code
    return Response(problem, status_code=problem.status, media_type=MEDIA_TYPE, headers=headers)


async def send_problem(scope: Any, send: Any, error: Exception) -> None:
    """As `refuse`, outside Litestar."""
    problem, headers = explain(error)
    scope["state"]["code"] = problem.code
    raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send_json(send, problem.status, problem, [*raw, (b"content-type", MEDIA_TYPE.encode())])


async def send_json(
    send: Any, status: int, value: object, headers: list[tuple[bytes, bytes]]
) -> None:
    body = msgspec.json.encode(value)
    headers = [*headers, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _from_litestar(error: HTTPException) -> wire.Problem:
    match error.status_code:
        case 404:
            return wire.problem(404, "no-such-route", "there is nothing at this address")
        case 405:
            return wire.problem(405, "wrong-method", "this address does not take that method")
        case 413:
            return wire.problem_of(too_large())
        case 400:
            # Litestar's own detail repeats the URL, so use its list of causes instead.
            faults = error.extra if isinstance(error.extra, list) else []
            return wire.problem_of(misshapen("; ".join(map(_cause, faults)) or error.detail))
    return wire.problem(error.status_code, "refused", error.detail)


def _cause(fault: dict[str, str]) -> str:
    """Litestar names a header by its handler's argument, and calls all text in a query `str`."""
    name = {"last": "Last-Event-ID"}.get(key := fault.get("key") or "body", key)
    message = re.sub(r"`int( \| null)?`, got `str`", "a whole number", fault.get("message", ""))
    if name == "status":
        message = f"Expected one of {', '.join(get_args(Status))}"
    return f"{name}: {message}"
