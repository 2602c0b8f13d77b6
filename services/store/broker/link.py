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

from littletown.events.errors import InvalidInput, Unreachable, quoted
from littletown.services.store.broker.connection import (
    FORBIDDEN,
    TOO_MANY_SUBSCRIPTIONS,
    Connection,
    Delivery,
)
from littletown.services.store.broker.disk import Disk
from littletown.services.store.broker.versions import Version

# How long one request may take, in seconds.
TIMEOUT = 2.0
# Enough to move to another server of a cluster, and short enough for a prompt refusal.
_GRACE_SECONDS = 0.5
_RECONNECT_SECONDS = 0.2
_RESEND_SECONDS = 0.4
# How long a cluster may go on electing leaders after a request went unanswered.
_ELECTION_SECONDS = 10.0
_COMMAND_RECONNECTS = 100
_RESUBSCRIBE_SECONDS = 5.0
# The subjects that our streams store.
_STORED = ("littletown.log.", "littletown.directory.")

# The standard logger, because structlog is slow to import; `configure_logs` routes it there.
_log = logging.getLogger("littletown.broker")


class NoAnswer(Exception):
    """The request was sent and may have been acted on."""


class NoListener(Exception):
    """The request reached the server, and nothing there took it."""


class NatsLink:
    """`disk` is the embedded server's. `domain` is JetStream's, if it lies beyond a leaf node."""

    def __init__(self, where: str, *, domain: str | None = None, disk: Disk | None = None) -> None:
        self.client = Connection()
        self.where = where
        self.disk = disk
        self.api_prefix = f"$JS.{domain}.API." if domain else "$JS.API."
        self.lost = asyncio.Event()
        self.drops = 0
        """How often the connection was lost. Each time, the server may have restarted."""
        self.ignored = asyncio.Event()
        """Set when JetStream leaves a request unanswered on a live connection."""
        self.over_limit: Unreachable | None = None
        """Set while the server has refused a subscription of this connection."""
        self._resubscribing: asyncio.Task[None] | None = None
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
        # The servers are shuffled by now. Shuffled again, the one that we leave could come next.
        self.client.options["dont_randomize"] = True
        self._inbox = self.client.new_inbox()
        await self.client.listen(f"{self._inbox}.*", self._on_reply)

    async def close(self) -> None:
        self._closing = True
        if self._resubscribing:
            self._resubscribing.cancel()
        # A client that is reconnecting can miss its cancellation, and would then try for ever.
        self.client.options["max_reconnect_attempts"] = 1
        # In a task, because a client that is closed while it reconnects raises CancelledError.
        closing = asyncio.wait_for(self.client.close(), TIMEOUT)
        await asyncio.gather(closing, return_exceptions=True)

    @property
    def version(self) -> Version:
        """That of the one server that we are connected to."""
        version = self.client.connected_server_version
        return version.major, version.minor, version.patch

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
        if self.disk and subject.startswith(_STORED):
            self.disk.check_room()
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
        except errors.MaxPayloadError:
            raise self.too_large(len(payload)) from None
        except errors.Error:
            raise self.lost_error() from None
        except (NoAnswer, NoListener):
            if self.client.is_connected and subject.startswith((self.api_prefix, *_STORED)):
                self.ignored.set()
            self._unsettled_until = time.monotonic() + _ELECTION_SECONDS
            raise
        finally:
            # A failed reply would form a cycle with this frame, and keep its callers in memory.
            del self._waiting[inbox], reply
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
                raise self.lost_error()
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

    def lost_error(self) -> Unreachable:
        """`nats-down`, since a refusal may pass as an outage does, but with its reason."""
        if self._failure and self._failure.code != "nats-down":
            return Unreachable("nats-down", str(self._failure))
        return self.down()

    def too_large(self, size: int) -> InvalidInput:
        return InvalidInput(
            "too-large",
            f"this takes {size:,} bytes and {self.where} allows "
            f"{self.client.max_payload:,} in a message; raise its max_payload",
        )

    def _refusal(self, error: Exception) -> Unreachable:
        text = str(error).removeprefix("nats: ").strip("'")
        if "authorization" in text.lower() or "authentication" in text.lower():
            return Unreachable(
                "nats-refused",
                f"{self.where} refused the credentials; give them in the URL, or set "
                "LITTLETOWN_NATS_CREDS, LITTLETOWN_NATS_TOKEN, or LITTLETOWN_NATS_USER and "
                "LITTLETOWN_NATS_PASSWORD",
            )
        if "maximum" in text.lower():
            return Unreachable(
                "nats-refused",
                f"{self.where} says {quoted(text, 200)}; raise that limit",
            )
        if isinstance(error, ssl.SSLError | errors.SecureConnWantedError):
            return Unreachable(
                "nats-tls",
                f"no TLS connection to {self.where}: {getattr(error, 'verify_message', text)}; "
                "check LITTLETOWN_NATS_CA, LITTLETOWN_NATS_CERT and LITTLETOWN_NATS_KEY",
            )
        if isinstance(error, TimeoutError):
            return self.down(
                "it doesn't answer as a NATS server would; "
                "if it expects TLS first, set LITTLETOWN_NATS_TLS_FIRST=1"
            )
        if isinstance(error, ConnectionRefusedError) or "Connect call failed" in text:
            return self.down("nothing is listening there")
        return self.down(quoted(text, 200))

    def _on_reply(self, message: Delivery) -> None:
        waiting = self._waiting.get(message.subject)
        if waiting and not waiting[1].done():
            waiting[1].set_result(message)

    async def _on_error(self, error: Exception) -> None:
        _log.debug("NATS client: %r", error)
        text, cause = str(error).lower(), self._refusal(error)
        if FORBIDDEN in text:
            self._on_forbidden(text)
        elif TOO_MANY_SUBSCRIPTIONS in text and self.client.is_connected:
            if not self.over_limit:
                _log.warning("%s", cause)
                self.over_limit = cause
                self._resubscribing = asyncio.create_task(self._resubscribe())
        # Keep a refusal as the cause: it says more than the connection reset that follows it.
        elif not self._failure or self._failure.code == "nats-down":
            self._failure = cause
            # On the first connection the caller gets the error itself.
            if self._inbox and cause.code != "nats-down":
                _log.warning("%s", cause)

    async def _resubscribe(self) -> None:
        """The server doesn't say which subscription it refused, so all are sent again."""
        await asyncio.sleep(_RESUBSCRIBE_SECONDS)
        await self.client.reconnect()

    def _on_forbidden(self, text: str) -> None:
        # The server drops a forbidden request without a reply, and says so only here.
        _log.info("NATS client: %s", text)
        for subject, reply, _ in self._waiting.values():
            if f'"{subject.lower()}"' in text or f'"{self._inbox.lower()}.*"' in text:
                why = f"{self.where} doesn't let these credentials use {subject}"
                _fail(reply, Unreachable("nats-refused", why))

    async def _on_lost(self) -> None:
        self.drops += 1
        self.over_limit = None
        if self._resubscribing:
            self._resubscribing.cancel()
        if not self._closing:
            _log.info("lost the connection to %s", self.where)
            self.lost.set()
        for _, reply, _ in self._waiting.values():
            _fail(reply, NoAnswer)
        for watcher in self._watchers:
            watcher()

    async def _on_back(self) -> None:
        _log.info("connected again to %s", self.where)
        self._failure = None
        self.lost.clear()


def _fail(reply: asyncio.Future[Delivery], error: Exception | type[Exception]) -> None:
    if not reply.done():
        reply.set_exception(error)
