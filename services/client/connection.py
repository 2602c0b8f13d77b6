"""Requests and feeds to a service's referees, with retries and failover."""

import math
import secrets
from base64 import b64encode
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing
from typing import Literal, TypeVar

import httpx
import msgspec

from littletown.events.errors import InvalidInput, LittleTownError, NotFound, Unreachable, quoted
from littletown.services.client import wire
from littletown.services.client.backoff import pauses
from littletown.services.client.transport import Transport

T = TypeVar("T")
Query = Mapping[str, str | int | None]
Repeat = Literal["always", "never", "if-keyed"]
"""Whether a request that may have arrived is sent again. Release 0.1 ignores a creation's key."""

# A feed is never silent for this long, and a request outlasts the election of a NATS leader.
_FEED_TIMEOUT = httpx.Timeout(40, connect=3)
_TIMEOUT = httpx.Timeout(25, connect=3)
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, wire.TooFast)
_FAILURES = (httpx.RequestError, Unreachable)
_UNANSWERED_RETRIES = 4
"""A server that has never answered is more likely misnamed than restarting."""


class ServerConnection:
    def __init__(
        self,
        transport: type[Transport],
        url: str | Sequence[str],
        token: str | None,
        patience: float,
        on_retry: Callable[[Unreachable], None] | None,
    ) -> None:
        self._logins = dict(map(_base, url.split(",") if isinstance(url, str) else url))
        self._urls = list(self._logins)
        if not self._urls:
            raise InvalidInput("bad-server", "no server is named")
        self.token = None if token is None else token.strip()
        if self.token is not None and not (self.token and all("!" <= c <= "~" for c in self.token)):
            raise InvalidInput("bad-token", "a token is ASCII letters, digits and signs")
        self._patience, self._on_retry = patience, on_retry
        self._answered = False
        self._succeeded = False
        self._keyed: set[str] = set()
        # Loading the trusted certificates takes longer than a command's whole exchange.
        self._transport = transport(verify=any(each.startswith("https") for each in self._urls))

    async def close(self) -> None:
        await self._transport.close()

    async def get(self, path: str, kind: type[T], **query: str | int | None) -> T:
        return self.decode(await self.send(path, query=query), kind)

    async def post(
        self,
        path: str,
        asked: object,
        kind: type[T],
        key: str | None = None,
        repeat: Repeat = "always",
    ) -> T:
        """`asked` goes as JSON, unless it is bytes. `key` is the idempotency key."""
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            raise InvalidInput("bad-key", "a key is printable ASCII, with no space at either end")
        try:
            body = asked if isinstance(asked, bytes) else msgspec.json.encode(asked)
        except UnicodeEncodeError:
            raise _not_text() from None
        headers = {
            "Content-Type": "application/toml" if body is asked else "application/json",
            "Idempotency-Key": key or secrets.token_hex(16),
        }
        return self.decode(await self.send(path, body=body, headers=headers, repeat=repeat), kind)

    async def send(
        self,
        path: str,
        *,
        query: Query | None = None,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        repeat: Repeat = "always",
    ) -> bytes:
        waits = self._waits()
        lost: Unreachable | None = None
        while True:
            url, sent, repeatable = self._urls[0], False, repeat == "always"
            try:
                if repeat == "if-keyed":
                    repeatable = await self._honours_keys(url)
                if lost and not repeatable:
                    break
                sent = True
                return await self._exchange(self._request(url + path, query, body, headers))
            except _FAILURES as error:
                if sent and not isinstance(error, _UNSENT):
                    lost = _unreachable(error, url)
                    waits = waits if repeatable else iter(())
                await self._recover(error, url, waits)
        raise lost

    async def feed(
        self,
        path: str,
        kind: type[T],
        query: Callable[[], Query] = dict,
        on_id: Callable[[str], None] | None = None,
    ) -> AsyncGenerator[T | None]:
        """A feed's events, and None as each connection starts. `query` says where to resume."""
        waits = self._waits()
        while True:
            url = self._urls[0]
            try:
                request = self._request(url + path, query(), timeout=_FEED_TIMEOUT)
                response = await self._transport.send(request)
                try:
                    await self._check(response)
                    if response.status_code == 204:
                        return
                    if "event-stream" not in response.headers.get("content-type", ""):
                        raise _not_a_referee(url)
                    yield None
                    async with aclosing(self._lines(response)) as lines:
                        async for line in lines:
                            waits = self._waits()
                            if line.startswith(b"data:"):
                                yield self.decode(line.removeprefix(b"data:"), kind)
                            elif on_id and line.startswith(b"id:"):
                                on_id(line.removeprefix(b"id:").strip().decode(errors="replace"))
                finally:
                    await self._transport.release(response)
                failure: Exception = httpx.ReadError("the feed ended early")
            except _FAILURES as error:
                failure = error
            await self._recover(failure, url, waits)

    def decode(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise _not_a_referee(self._urls[0]) from None

    async def _honours_keys(self, url: str) -> bool:
        """Whether this referee makes a repeated creation once. Those that do have `/v1/about`."""
        if url not in self._keyed:
            try:
                await self._exchange(self._request(f"{url}/v1/about"))
            except NotFound:
                return False
            self._keyed.add(url)
        return True

    def _request(
        self,
        url: str,
        query: Query | None = None,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        timeout: httpx.Timeout = _TIMEOUT,
    ) -> httpx.Request:
        try:
            return self._transport.http.build_request(
                "GET" if body is None else "POST",
                url,
                params={name: value for name, value in (query or {}).items() if value is not None},
                content=body,
                headers=self._credentials(url) | (headers or {}),
                timeout=timeout,
            )
        except UnicodeEncodeError:
            raise _not_text() from None
        except httpx.InvalidURL:
            raise InvalidInput("too-large", "the request's query is too long") from None

    def _credentials(self, url: str) -> dict[str, str]:
        """A proxy's login takes `Authorization`, and the token then has a header of its own."""
        for base, login in self._logins.items():
            if login and url.startswith(f"{base}/"):
                token = {"Littletown-Token": self.token} if self.token else {}
                return {"Authorization": f"Basic {login}", **token}
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    async def _exchange(self, request: httpx.Request) -> bytes:
        response = await self._transport.send(request)
        try:
            await self._check(response)
            return await self._transport.read(response)
        finally:
            await self._transport.release(response)

    async def _check(self, response: httpx.Response) -> None:
        self._answered = True
        if response.is_success:
            self._succeeded = True
            return
        body, status = await self._transport.read(response), response.status_code
        # Some proxies answer 404 or 500 while the server behind them is away.
        away = status >= 502 or (self._succeeded and status in (404, 500))
        if away and "problem" not in response.headers.get("content-type", ""):
            raise httpx.ReadError(f"a proxy answered {status}")
        if status == 401 and response.headers.get("www-authenticate", "").startswith("Basic"):
            cause = "a proxy wants its login in the address, as in https://USER:PASSWORD@host"
            raise wire.Unauthorized("proxy-login", cause)
        error = wire.error_of(self.decode(body, wire.Problem))
        if isinstance(error, wire.TooFast) and response.headers.get("retry-after", "").isdecimal():
            error.seconds = int(response.headers["retry-after"])
        if error.code == "no-such-route":
            error.message = (
                "the server can't do this; it may run an older littletown"
                if self._succeeded
                else "the server has no API at that address; give only http://host:port"
            )
        raise error

    async def _lines(self, response: httpx.Response) -> AsyncGenerator[bytes]:
        """Only whole lines, so that a connection cut in an event's middle loses all of it."""
        rest = b""
        async with aclosing(self._transport.chunks(response)) as chunks:
            async for chunk in chunks:
                *lines, rest = (rest + chunk).split(b"\n")
                for line in lines:
                    yield line

    def _waits(self) -> Iterator[float]:
        """The pauses between tries. Each other referee is tried at once."""
        for _ in self._urls[1:]:
            yield 0
        for retries, pause in enumerate(pauses(self._patience)):
            if retries >= _UNANSWERED_RETRIES and not self._answered:
                return
            yield pause

    async def _recover(self, error: Exception, url: str, waits: Iterator[float]) -> None:
        """Waits until it is time for another try, or raises."""
        pause, failure = next(waits, None), _unreachable(error, url)
        # Also when it gives up, so that the caller's own next try goes to another referee. Of
        # several requests that fail together, only the first moves on.
        if not isinstance(error, wire.TooFast) and self._urls[0] == url:
            self._urls = [*self._urls[1:], url]
        endless = self._patience == math.inf and self._succeeded
        if pause is None or (failure.code in ("not-a-referee", "internal") and not endless):
            raise failure from None
        if isinstance(error, wire.TooFast):
            pause = min(error.seconds, self._patience)
        if self._on_retry and self._answered:
            self._on_retry(failure)
        await self._transport.sleep(pause)


def _unreachable(error: Exception, url: str) -> Unreachable:
    if isinstance(error, Unreachable):
        return error
    cause = quoted(str(error) or type(error).__name__, 120)
    return Unreachable("server-down", f"can't reach {url}: {cause}")


def _not_a_referee(url: str) -> LittleTownError:
    return Unreachable("not-a-referee", f"{url} doesn't answer as `littletown serve` does")


def _not_text() -> LittleTownError:
    return InvalidInput("bad-text", "the request holds bytes that are not text")


def _base(url: str) -> tuple[str, str]:
    """The address without its login, which no message may show, and that login in base 64."""
    text = url.strip()
    try:
        parts = httpx.URL(text if "://" in text else f"http://{text}")
        sound = parts.scheme in ("http", "https") and parts.host and (parts.port or 0) < 65536
    except (httpx.InvalidURL, UnicodeError):
        sound = False
    if not sound or (parts.userinfo and not parts.password) or parts.query or parts.fragment:
        # The text is left out, as it may be a seat's link with the token in it.
        raise InvalidInput("bad-server", "a server's address looks like http://host:8000")
    login = f"{parts.username}:{parts.password}" if parts.password else ""
    return str(parts.copy_with(userinfo=b"")).rstrip("/"), b64encode(login.encode()).decode()
