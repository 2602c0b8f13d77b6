"""Middleware for every request: CORS, HEAD, tokens, the rate limit, the access log, metrics."""

import time
from typing import Any

import structlog
from litestar.types import ASGIApp

from littletown.events.records import is_game_id
from littletown.services.client.wire import Unauthorized
from littletown.services.server.http.cors import PREFLIGHT, cors_headers, is_preflight
from littletown.services.server.http.problems import send_problem
from littletown.services.server.requests import request_id
from littletown.services.server.service import Service

# Monitors poll these routes, which would flood the access log.
_QUIET = ("/healthz", "/metrics")
_UNLESS_GIVEN = ((b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff"))


class Gate:
    """Wraps the whole ASGI app, so that it also sees the requests that match no route."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._logger = structlog.get_logger().bind(front="http")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        began, id = time.perf_counter(), request_id()
        state: dict[str, Any] = {"service": self._service, "method": scope["method"]}
        if scope["method"] == "HEAD":
            # A copy, since uvicorn goes by its own to leave the body out.
            scope = scope | {"method": "GET"}
        origins = self._service.site.origins
        scope["state"] = state
        structlog.contextvars.bind_contextvars(request=id)

        async def answer(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = _with_ours(message["headers"], id)
                if origins:
                    message["headers"] += cors_headers(scope, origins)
                if self._service.quotas.is_crowded and not _may_stay(state):
                    message["headers"].append((b"connection", b"close"))
                self._note(scope, message["status"], time.perf_counter() - began)
            await send(message)

        if origins and is_preflight(scope, origins):
            await answer({"type": "http.response.start", "status": 204, "headers": PREFLIGHT})
            await answer({"type": "http.response.body", "body": b""})
            return
        try:
            address = scope["client"][0] if scope.get("client") else ""
            state["caller"] = await self._service.access.admit(_token(scope), address)
        except Exception as error:
            await send_problem(scope, answer, error)
            return
        try:
            await self._app(scope, receive, answer)
        finally:
            if held := scope["state"].get("held"):
                await held.aclose()

    def _note(self, scope: Any, status: int, seconds: float) -> None:
        # Log the route's pattern, not the URL, which may hold a token.
        pattern = scope.get("path_template")
        route = f"{scope['state']['method']} {pattern}" if pattern else "none"
        self._service.metrics.answered("http", route, status, seconds)
        named = scope["path"].partition("/games/")[2].partition("/")[0]
        (self._logger.debug if pattern in _QUIET and status == 200 else self._logger.info)(
            "request",
            route=route,
            game=named if is_game_id(named) else None,
            status=status,
            code=scope["state"].get("code"),
            ms=round(seconds * 1000, 1),
        )


def _may_stay(state: dict[str, Any]) -> bool:
    """On a crowded server, only those who play or run it may keep a connection between requests."""
    return "caller" in state and not state["caller"].is_spectator and state.get("code") != "busy"


def _token(scope: Any) -> str | None:
    """A proxy's basic auth takes `Authorization`, so a token may come in a header of its own."""
    given = []
    for name, value in scope["headers"]:
        if name == b"littletown-token":
            given.append(["bearer", *value.decode("latin-1").split()])
        elif name == b"authorization" and value[:6].lower() != b"basic ":
            given.append(value.decode("latin-1").split())
    if not given:
        return None
    words = given[0]
    if len(given) > 1 or len(words) != 2 or words[0].lower() != "bearer":
        raise Unauthorized("bad-token", "give one token, as `Authorization: Bearer TOKEN`")
    return str(words[1])


def _with_ours(headers: Any, id: str) -> list[tuple[bytes, bytes]]:
    """An answer may hold a hand or a token, so no cache keeps it unless its route says so."""
    all_headers = [*headers, (b"x-request-id", id.encode())]
    given = dict(all_headers)
    for header in _UNLESS_GIVEN:
        if header[0] not in given:
            all_headers.append(header)
    return all_headers
