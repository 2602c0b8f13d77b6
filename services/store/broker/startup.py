"""From settings to a journal that is ready, and back to nothing left running."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import api
from littletown.services.store.broker.credentials import connect_options
from littletown.services.store.broker.embedded import EmbeddedServer
from littletown.services.store.broker.journal import Journal
from littletown.services.store.broker.link import NatsLink
from littletown.services.store.broker.stream import INFO, ensure_stream
from littletown.services.store.broker.versions import known_fault

_log = logging.getLogger("littletown.broker")


@asynccontextmanager
async def open_journal(settings: Settings, *, lasting: bool = False) -> AsyncIterator[Journal]:
    """The journal on the servers in `settings`, or else on the data directory's embedded one.

    A `lasting` journal tries to reconnect for ever. Any other gives up after about 20 seconds.
    """
    async with AsyncExitStack() as stack:
        if servers := settings.servers:
            link = NatsLink(f"NATS at {', '.join(servers)}", domain=settings.nats_domain)
            stack.push_async_callback(link.close)
            options = connect_options(settings)
            if "tls" in options:
                # Otherwise the client would speak in the clear to a server that offers no TLS.
                servers = [server.replace("nats://", "tls://") for server in servers]
            await link.connect(servers, options, lasting=lasting)
            config = await ensure_stream(link, settings.nats_replicas, settings.nats_compression)
            journal = Journal(link, config["num_replicas"], settings.data_dir)
        else:
            server = stack.enter_context(EmbeddedServer(settings.data_dir))
            link = NatsLink("the embedded NATS server", disk=server.disk)
            stack.push_async_callback(link.close)
            await link.connect([server.url], {"token": lambda: server.token}, lasting=lasting)
            stack.callback(asyncio.create_task(_revive(server, link)).cancel)
            journal = Journal(link, 1, settings.data_dir)
            stack.callback(asyncio.create_task(_unstick(server, journal)).cancel)
            journal.losses.restart_server = partial(_restart, server, link)
            config = await ensure_stream(link, 1, settings.nats_compression)
        journal.direct.offered = bool(config.get("allow_direct"))
        stack.callback(lambda: journal.losses.marks.close())
        if lasting and (fault := known_fault(link.version, journal.replicas)):
            _log.warning("%s", fault[1])
        yield journal


async def _unstick(server: EmbeddedServer, journal: Journal) -> None:
    """Stop a server that a failed write has left stuck, so that `_revive` starts it again."""
    link = journal.link

    async def stop(token: str, *, certain: bool) -> bool:
        return await asyncio.to_thread(server.stop_if_stuck, token, certain=certain)

    while await link.ignored.wait():
        token = server.token
        try:
            if await stop(token, certain=journal.health.frozen) or (
                await _hangs(link) and await stop(token, certain=True)
            ):
                _log.warning("restarting the embedded NATS server, which could not write")
        except LittleTownError as error:
            _log.warning("%s", error)
        link.ignored.clear()


async def _restart(server: EmbeddedServer, link: NatsLink) -> None:
    """Stop the server, and wait until `_revive` has started it again."""
    drops = link.drops
    await asyncio.to_thread(server.stop_if_stuck, server.token, certain=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(api.PATIENCE):
            while link.drops == drops or not link.client.is_connected:
                await asyncio.sleep(api.PAUSE)


async def _hangs(link: NatsLink) -> bool:
    """Whether JetStream stays silent on a server that is up. 2.9 does, and logs nothing."""
    try:
        await api.ask(link, INFO, {}, api.Reply)
    except LittleTownError:
        # Such a server stops answering pings too, so the client may be connecting again.
        with suppress(Unreachable):
            await link.wait_until_connected()
            return True
    return False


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
