"""Which other sites' pages may call the API.

Litestar's own middleware runs inside the gate, so a page could not read the gate's 401 or 429.
"""

from typing import Any

Headers = list[tuple[bytes, bytes]]

PREFLIGHT: Headers = [
    (b"access-control-allow-methods", b"GET, HEAD, POST"),
    (
        b"access-control-allow-headers",
        b"Authorization, Content-Type, Idempotency-Key, Last-Event-ID, Littletown-Token",
    ),
    (b"access-control-max-age", b"600"),
]
_VARY = (b"vary", b"Origin")
_EXPOSED = (b"access-control-expose-headers", b"Content-Disposition, Retry-After, X-Request-Id")


def cors_headers(scope: Any, origins: frozenset[str]) -> Headers:
    """What to add to any answer to this request."""
    origin = _allowed_origin(scope, origins)
    return [_VARY, (b"access-control-allow-origin", origin), _EXPOSED] if origin else [_VARY]


def is_preflight(scope: Any, origins: frozenset[str]) -> bool:
    return scope["method"] == "OPTIONS" and _allowed_origin(scope, origins) is not None


def _allowed_origin(scope: Any, origins: frozenset[str]) -> bytes | None:
    origin: bytes | None = dict(scope["headers"]).get(b"origin")
    if origin and origin.decode("latin-1") in origins:
        return origin
    return b"*" if origin and "*" in origins else None
