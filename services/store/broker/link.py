"""One connection to NATS, and requests over it that are answered or refused, but never hang."""

import asyncio
import contextlib
import itertools
import logging
import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any

from nats import errors

from littletown.events.errors import Unreachable, quoted
from littletown.services.store.broker.connection import Connection, Delivery

# How long one request may take, in seconds.
TIMEOUT = 2.0
# Enough to move to another server of a cluster, and short enough for a prompt refusal.
_GRACE_SECONDS = 0.5
_RECONNECT_SECONDS = 0.2
_RESEND_SECONDS = 0.4
# How long a cluster may go on electing leaders after a request went unanswered.
_ELECTION_SECONDS = 10.0
_COMMAND_RECONNECTS = 100

# The standard logger, because structlog is slow to import; `configure_logs` routes it there.
_log = logging.getLogger("littletown.broker")


class NoAnswer(Exception):
    """The request was sent and may have been acted on."""


class NoListener(Exception):
    """The request reached the server, and nothing there took it."""


class NatsLink:
    def __init__(self, where: str) -> None:
        self.client = Connection()
        self.where = where
        self.lost = asyncio.Event()
        self.had_jetstream = False
        # Kept, because asking for the running loop costs a system call.
        self._loop = asyncio.get_running_loop()
        self._unsettled_until = 0.0
        self._closing = False
        self._failure: Unreachable | None = None
        self._inbox = ""
        self._numbers = itertools.count()
        self._waiting: dict[str, tuple[str, asyncio.Future[Delivery], float]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._watchers: set[Callable[[], None]] = set()

    async def connect(self, servers: list[str], options: dict[str, Any], *, lasting: bool) -> None:
        try:
            async with asyncio.timeout(TIMEOUT * len(servers) + 1):
                await self.client.connect(
                    servers,
                    name="littletown",
                    error_cb=self._on_error,
                    disconnected_cb=self._on_lost,
                    reconnected_cb=self._on_back,
                    connect_timeout=int(TIMEOUT),
                    max_reconnect_attempts=1,
                    reconnect_time_wait=0,
                    ping_interval=1,
                    max_outstanding_pings=3,
                    # With a buffer, a move that we had refused could be sent after a reconnect.
                    pending_size=0,
                    **options,
                )
        except (errors.Error, OSError, ValueError) as error:
            raise self._failure or self._refusal(error) from None
        # Set only now, since the client would apply them to the first connection too, and hang.
        self.client.options["max_reconnect_attempts"] = -1 if lasting else _COMMAND_RECONNECTS
        self.client.options["reconnect_time_wait"] = _RECONNECT_SECONDS
        self._inbox = self.client.new_inbox()
        await self.client.listen(f"{self._inbox}.*", self._on_reply)

    async def close(self) -> None:
        self._closing = True
        with contextlib.suppress(errors.Error, OSError):
            async with asyncio.timeout(TIMEOUT):
                await self.client.close()

    @property
    def unsettled(self) -> bool:
        """Whether a request has just gone unanswered, as they do in an election."""
        return time.monotonic() < self._unsettled_until

    async def request(
        self,
        subject: str,
        payload: bytes,
        headers: dict[str, str] | None = None,
        *,
        insist: bool = False,
    ) -> bytes:
        """The reply. `Unreachable` means that the request had no effect.

        A cluster drops what is asked during an election. To `insist` is to send the request again
        and again while it waits, so that the new leader gets it as soon as there is one.

        The client's own `request` costs more, and waits out its timeout on a dead connection.
        """
        if not self.client.is_connected:
            await self.wait_until_connected()
        loop, inbox = self._loop, f"{self._inbox}.{next(self._numbers)}"
        reply: asyncio.Future[Delivery] = loop.create_future()
        self._waiting[inbox] = subject, reply, loop.time() + TIMEOUT
        self._timer = self._timer or loop.call_later(TIMEOUT, self._expire)
        try:
            await self.client.publish(subject, payload, inbox, headers)
            while insist and not (await asyncio.wait([reply], timeout=_RESEND_SECONDS))[0]:
                with contextlib.suppress(errors.Error):
                    await self.client.publish(subject, payload, inbox, headers)
            message = await reply
            if message.head and message.status.startswith("503"):
                raise NoListener
        except errors.Error:
            raise self.down() from None
        except (NoAnswer, NoListener):
            self._unsettled_until = time.monotonic() + _ELECTION_SECONDS
            raise
        finally:
            del self._waiting[inbox]
        return message.data

    def _expire(self) -> None:
        """One timer serves all requests, which wait in the order of their deadlines."""
        loop, self._timer = self._loop, None
        for _, reply, deadline in self._waiting.values():
            if deadline > loop.time():
                self._timer = loop.call_at(deadline, self._expire)
                return
            _fail(reply, NoAnswer)

    async def wait_until_connected(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        while not self.client.is_connected:
            if self.client.is_closed or time.monotonic() > deadline:
                raise self.down()
            await asyncio.sleep(0.02)

    @contextlib.contextmanager
    def on_loss(self, watcher: Callable[[], None]) -> Iterator[None]:
        self._watchers.add(watcher)
        try:
            yield
        finally:
            self._watchers.discard(watcher)

    def down(self, why: str = "the connection was lost") -> Unreachable:
        return Unreachable("nats-down", f"can't reach {self.where}: {why}")

    def _refusal(self, error: Exception) -> Unreachable:
        text = str(error).removeprefix("nats: ")
        if "authorization" in text.lower() or "authentication" in text.lower():
            return Unreachable(
                "nats-refused",
                f"{self.where} refused the credentials; give them in the URL, or set "
                "LITTLETOWN_NATS_CREDS, LITTLETOWN_NATS_TOKEN, or LITTLETOWN_NATS_USER and "
                "LITTLETOWN_NATS_PASSWORD",
            )
        if isinstance(error, ssl.SSLError | errors.SecureConnWantedError):
            return Unreachable(
                "nats-tls",
                f"no TLS connection to {self.where}: {getattr(error, 'verify_message', text)}; "
                "check LITTLETOWN_NATS_CA, LITTLETOWN_NATS_CERT and LITTLETOWN_NATS_KEY",
            )
        if isinstance(error, TimeoutError):
            return self.down("it doesn't answer as a NATS server would")
        if isinstance(error, ConnectionRefusedError) or "Connect call failed" in text:
            return self.down("nothing is listening there")
        return self.down(quoted(text, 200))

    def _on_reply(self, message: Delivery) -> None:
        waiting = self._waiting.get(message.subject)
        if waiting and not waiting[1].done():
            waiting[1].set_result(message)

    async def _on_error(self, error: Exception) -> None:
        # Keep a refusal as the cause: it says more than the connection reset that follows it.
        if not self._failure or self._failure.code == "nats-down":
            self._failure = self._refusal(error)
        text = str(error).lower()
        if "permissions violation" not in text:
            _log.debug("NATS client: %r", error)
            return
        # The server drops a forbidden request without a reply, and says so only here.
        _log.info("NATS client: %s", error)
        for subject, reply, _ in self._waiting.values():
            if f'"{subject.lower()}"' in text or f'"{self._inbox.lower()}.*"' in text:
                why = f"{self.where} doesn't let these credentials use {subject}"
                _fail(reply, Unreachable("nats-refused", why))

    async def _on_lost(self) -> None:
        if not self._closing:
            _log.info("lost the connection to %s", self.where)
            self.lost.set()
        for _, reply, _ in self._waiting.values():
            _fail(reply, NoAnswer)
        for watcher in self._watchers:
            watcher()

    async def _on_back(self) -> None:
        _log.info("connected again to %s", self.where)
        self.lost.clear()


def _fail(reply: asyncio.Future[Delivery], error: Exception | type[Exception]) -> None:
    if not reply.done():
        reply.set_exception(error)
