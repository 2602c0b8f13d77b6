"""From settings to a journal that is ready, and back to nothing left running."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from littletown.events.errors import LittleTownError
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker.credentials import connect_options
from littletown.services.store.broker.embedded import EmbeddedServer
from littletown.services.store.broker.journal import Journal
from littletown.services.store.broker.link import NatsLink
from littletown.services.store.broker.stream import ensure_stream

_log = logging.getLogger("littletown.broker")


@asynccontextmanager
async def open_journal(settings: Settings, *, lasting: bool = False) -> AsyncIterator[Journal]:
    """The journal on the servers in `settings`, or else on the data directory's embedded one.

    A `lasting` journal tries to reconnect for ever. Any other gives up after about 20 seconds.
    """
    async with AsyncExitStack() as stack:
        if servers := settings.servers:
            link = NatsLink(f"NATS at {', '.join(servers)}")
            stack.push_async_callback(link.close)
            options = connect_options(settings)
            if "tls" in options:
                # Otherwise the client would speak in the clear to a server that offers no TLS.
                servers = [server.replace("nats://", "tls://") for server in servers]
            await link.connect(servers, options, lasting=lasting)
            replicas = await ensure_stream(link, settings.nats_replicas)
        else:
            server = stack.enter_context(EmbeddedServer(settings.data_dir))
            link = NatsLink("the embedded NATS server")
            stack.push_async_callback(link.close)
            await link.connect([server.url], {"token": lambda: server.token}, lasting=lasting)
            stack.callback(asyncio.create_task(_revive(server, link)).cancel)
            replicas = await ensure_stream(link, 1)
        journal = Journal(link, replicas)
        if lasting and journal.on_old_cluster():
            _log.warning("a cluster of nats-server 2.9 can lose acknowledged moves; upgrade it")
        yield journal


async def _revive(server: EmbeddedServer, link: NatsLink) -> None:
    """Start the server again if it dies, or find it where another command has started it."""
    while await link.lost.wait() and not link.client.is_closed:
        pause = 0.2
        try:
            await asyncio.to_thread(server.ensure_running)
        except LittleTownError as error:
            _log.warning("%s", error)
            pause = 5
        else:
            if not link.client.is_closed:
                link.client.set_server_pool([server.url])
        await asyncio.sleep(pause)
