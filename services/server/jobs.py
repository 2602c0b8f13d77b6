"""Starts a service with all that it does in the background, and stops them again."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import structlog

from littletown.events.errors import LittleTownError, Unreachable
from littletown.services.referee import Referee
from littletown.services.runtime.tasks import stop_all
from littletown.services.server.house_bots import play_house_seats
from littletown.services.server.limits import Limits
from littletown.services.server.nats_front import answering
from littletown.services.server.service import Service
from littletown.services.server.site import Site
from littletown.services.server.sweeper import Sweeper
from littletown.services.server.watch import Watch
from littletown.services.store.directory import Directory

# Each round writes a game's summary once, however many moves it had. Listings don't wait for it.
_DIRECTORY_SECONDS = 2.0
_DIRECTORY_RECORDS = 2048
_DIRECTORY_IDLE_SECONDS = 60.0
_RETRY_SECONDS = 1.0
# A job that fails this often in a row fails the health check, until it has run for a while.
_MOST_FAILURES = 3
_RECOVERY_SECONDS = 15.0

logger = structlog.get_logger()


async def _feed_directory(service: Service) -> None:
    """Rounds are the work of whoever writes the records. Others join in once in a while."""
    journal = service.referee.journal
    while True:
        written, latest = journal.writes, time.monotonic() + _DIRECTORY_IDLE_SECONDS
        await service.directory.catch_up(thorough=False)
        await asyncio.sleep(_DIRECTORY_SECONDS)
        while journal.writes < written + _DIRECTORY_RECORDS and time.monotonic() < latest:
            await asyncio.sleep(_DIRECTORY_SECONDS)


# Each runs in every referee, and is started again if it fails.
BACKGROUND: list[Callable[[Service], Awaitable[None]]] = [
    _feed_directory,
    play_house_seats,
]


@asynccontextmanager
async def running(
    referee: Referee,
    limits: Limits | None = None,
    operator_token: str | None = None,
    data_dir: Path | None = None,
    site: Site | None = None,
) -> AsyncIterator[Service]:
    """A service that answers over NATS. With no `operator_token` it accepts the stored one."""
    watch = Watch(referee.journal, await referee.journal.end())
    directory = Directory(referee.journal, data_dir)
    service = Service(referee, directory, watch, limits or Limits(), site or Site(), operator_token)
    sweeper = Sweeper(referee, service.directory)
    jobs: dict[str, Callable[[], Awaitable[None]]] = {
        **{job.__name__.strip("_"): partial(job, service) for job in BACKGROUND},
        "tournaments": partial(service.tournaments.keep_up, watch, service.player_feeds),
        "watch": watch.run,
        "recover_clocks": sweeper.recover,
        "sweep": sweeper.run,
    }
    if referee.timekeeper:
        jobs = {"heartbeat": referee.timekeeper.serve, **jobs}
    async with AsyncExitStack() as stack:
        for listener in (service.access, service.feeds, service.player_feeds, directory, sweeper):
            stack.enter_context(watch.listening(listener.notice))
        tasks = [asyncio.create_task(_persist(service, name, job)) for name, job in jobs.items()]
        stack.push_async_callback(stop_all, tasks)
        stack.push_async_callback(service.tournaments.close)
        await stack.enter_async_context(answering(service))
        stack.callback(service.close_feeds)
        yield service


async def _persist(service: Service, name: str, job: Callable[[], Awaitable[None]]) -> None:
    failures = 0

    def recovered() -> None:
        nonlocal failures
        failures = 0
        service.failing_jobs.discard(name)

    while True:
        timer = asyncio.get_running_loop().call_later(_RECOVERY_SECONDS, recovered)
        try:
            await job()
        except LittleTownError as error:
            logger.warning(
                "background job interrupted",
                job=name,
                code=error.code,
                why=error.message if isinstance(error, Unreachable) else None,
            )
        except Exception:
            logger.exception("background job failed", job=name)
        else:
            return recovered()
        finally:
            timer.cancel()
        # An outage of the store is not counted, so that health returns as soon as it is over.
        failures += await service.referee.journal.healthy()
        if failures >= _MOST_FAILURES:
            service.failing_jobs.add(name)
        await asyncio.sleep(_RETRY_SECONDS)
