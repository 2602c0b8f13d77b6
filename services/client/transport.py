"""HTTP and sleeping behind one awaitable interface, for the asyncio client and the blocking one."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Any, TypeVar

import httpx

from littletown.events.errors import InvalidInput

H = TypeVar("H", httpx.Client, httpx.AsyncClient)


class AsyncTransport:
    def __init__(self, **options: Any) -> None:
        self.http = _opened(httpx.AsyncClient, options)

    async def send(self, request: httpx.Request) -> httpx.Response:
        """The response's body is still to be read, and the caller must `release` it."""
        return await self.http.send(request, stream=True)

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes]:
        async for chunk in response.aiter_bytes():
            yield chunk

    async def read(self, response: httpx.Response) -> bytes:
        return await response.aread()

    async def release(self, response: httpx.Response) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self.http.aclose()


class BlockingTransport:
    """Its coroutines block and never suspend, so code that awaits them needs no event loop."""

    def __init__(self, **options: Any) -> None:
        self.http = _opened(httpx.Client, options)

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request, stream=True)

    async def chunks(self, response: httpx.Response) -> AsyncGenerator[bytes]:
        for chunk in response.iter_bytes():
            yield chunk

    async def read(self, response: httpx.Response) -> bytes:
        return response.read()

    async def release(self, response: httpx.Response) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self.http.close()


Transport = AsyncTransport | BlockingTransport


def _opened(kind: type[H], options: dict[str, Any]) -> H:
    try:
        return kind(**options)
    except OSError:
        raise InvalidInput(
            "bad-setting", "the trusted certificates can't be read; check SSL_CERT_FILE"
        ) from None
    except (ImportError, ValueError, httpx.InvalidURL):
        # httpx's own words may repeat the proxy's address, with its password.
        raise InvalidInput(
            "bad-setting",
            "the proxy can't be used; check ALL_PROXY, HTTP_PROXY, HTTPS_PROXY and NO_PROXY, "
            "and for SOCKS install `httpx[socks]`",
        ) from None
