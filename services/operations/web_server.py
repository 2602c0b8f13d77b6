"""A referee on a port, from its start to a clean stop."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

import uvicorn

from littletown.events.errors import InvalidInput, quoted
from littletown.services.operations.app import make_app
from littletown.services.referee import open_referee
from littletown.services.runtime.settings import Settings
from littletown.services.runtime.tasks import stop_all
from littletown.services.server.http.gate import Gate
from littletown.services.server.http.handover import taking_over
from littletown.services.server.http.protocol import BoundedProtocol
from littletown.services.server.jobs import running
from littletown.services.server.limits import Limits
from littletown.services.server.monitoring import post_report
from littletown.services.server.service import Service
from littletown.services.server.siblings import REPORT_SECONDS, Siblings
from littletown.services.server.site import Site

_STOP_SECONDS = 5
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Server:
    url: str
    service: Service


@contextmanager
def stop_signals() -> Iterator[asyncio.Event]:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    before = [
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
        for number in STOP_SIGNALS
    ]
    if sys.platform == "linux":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    try:
        yield stopped
    finally:
        for number, handler in zip(STOP_SIGNALS, before, strict=True):
            signal.signal(number, handler)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's to handle, since there is more to stop than this."""
        yield


@asynccontextmanager
async def serving(
    settings: Settings,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    listener: socket.socket | None = None,
    siblings: Siblings | None = None,
    operator_token: str | None = None,
    limits: Limits | None = None,
    site: Site | None = None,
) -> AsyncIterator[Server]:
    """On leaving, it takes no more requests, ends the feeds, and answers those that it has.

    One of several workers is given its `listener` and its `siblings`.
    """
    logging.getLogger("uvicorn.error").setLevel(logging.WARNING)
    with listener or listen(host, port) as listener:
        # Made first, since it takes a while, and clocks run from the referee's first heartbeat.
        app = make_app()
        async with (
            open_referee(settings, lasting=True) as referee,
            running(referee, limits, operator_token, settings.data_dir, site) as service,
        ):
            referee.store.cache.resize(service.quotas.limits.cache_mb * 1000**2)
            service.metrics.gauges["open_connections"] = (
                "HTTP connections that are open.",
                lambda: service.quotas.open_connections,
            )
            config = uvicorn.Config(
                Gate(app, service),
                interface="asgi3",
                lifespan="off",
                http=partial(BoundedProtocol, service),  # type: ignore[arg-type]
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=_STOP_SECONDS,
            )
            web, url = _Uvicorn(config), url_of(listener)
            service.own_url = url
            service.quotas.siblings = siblings or service.quotas.siblings
            task = asyncio.create_task(web.serve([listener]))
            try:
                while not web.started and not task.done():
                    await asyncio.sleep(0.005)
                if web.started:
                    async with _as_worker(service, web) if siblings else nullcontext():
                        yield Server(url, service)
            finally:
                web.should_exit = True
                service.close_feeds()
                await task


@asynccontextmanager
async def _as_worker(service: Service, web: uvicorn.Server) -> AsyncIterator[None]:
    """Reports to the other workers, and takes the connections that they hand over."""
    siblings = service.quotas.siblings
    protocol = partial(
        BoundedProtocol, service, config=web.config, server_state=web.server_state, app_state={}
    )

    async def report() -> None:
        while True:
            post_report(service)
            await asyncio.sleep(REPORT_SECONDS)

    reporting = asyncio.create_task(report())
    try:
        with taking_over(siblings, protocol):
            yield
    finally:
        await stop_all([reporting])
        siblings.note_down(siblings.number)


def listen(host: str, port: int, *, shared: bool = False) -> socket.socket:
    """Done first, so that a port in use is reported before anything else has started."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048, reuse_port=shared)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or "that is no address").partition(" (")[0]
        raise InvalidInput(
            "bad-address",
            f"can't listen on {quoted(host)}, port {port}: {cause}; try another --host or --port",
        ) from None
    # Connections inherit it. Without it, an answer's body waits for the headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
