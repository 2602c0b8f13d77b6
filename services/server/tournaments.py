"""Tournaments in a server: cheap to watch for any number of people, and run in the background."""

import asyncio
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import structlog

from littletown.aggregate.tournament.state import Tournament
from littletown.events.errors import LittleTownError
from littletown.projections.tournament_view import TournamentView, tournament_view
from littletown.services.referee import Referee
from littletown.services.tournaments.director import Director
from littletown.services.tournaments.export import write_archive
from littletown.services.tournaments.run import Run

if TYPE_CHECKING:
    from littletown.services.server.service import Service

# Looking at every open game of a large round takes a while, and then gets a fifth of the time.
_SLOW_SECONDS = 0.25
_REST = 4
_VIEWS_KEPT = 64

logger = structlog.get_logger()


@dataclass
class _Looks:
    lock: asyncio.Lock
    next_at: float = 0.0


class Host:
    def __init__(self, referee: Referee) -> None:
        self.director = Director(referee)
        self.runs: dict[str, asyncio.Task[None]] = {}
        self._looks: dict[str, _Looks] = {}
        self._views: dict[tuple[str, int | None], TournamentView] = {}
        self._archive = ("", b"")
        self._archiving = asyncio.Lock()

    async def look(self, id: str) -> Tournament:
        await self.director.logs.load(id)
        looks = self._looks.setdefault(id, _Looks(asyncio.Lock()))
        async with looks.lock:
            if (start := time.monotonic()) >= looks.next_at:
                await self.director.catch_up(id)
                if (took := time.monotonic() - start) > _SLOW_SECONDS:
                    looks.next_at = time.monotonic() + _REST * took
        return await self.director.logs.load(id)

    def view(self, tournament: Tournament, round: int | None = None) -> TournamentView:
        key = (tournament.head, round)
        if key not in self._views:
            self._views[key] = tournament_view(tournament, round)
            if len(self._views) > _VIEWS_KEPT:
                del self._views[next(iter(self._views))]
        return self._views[key]

    async def archive(self, tournament: Tournament) -> bytes:
        async with self._archiving:
            if self._archive[0] != (head := tournament.head):
                self._archive = head, await write_archive(self.director, tournament.id)
            return self._archive[1]

    async def start(self, id: str) -> None:
        """Built-in bots only, whoever entered the others: a remote caller never has code run."""
        run = Run(self.director, id, pairs_people=False)
        await run.check_bots()
        if id not in self.runs:
            self.runs[id] = asyncio.create_task(self._run(run))

    async def _run(self, run: Run) -> None:
        try:
            await run.to_the_end()
        except LittleTownError as error:
            logger.warning("tournament run stopped", tournament=run.id, code=error.code)
        except Exception:
            logger.exception("tournament run failed", tournament=run.id)
        finally:
            del self.runs[run.id]


_hosts: "WeakKeyDictionary[Service, Host]" = WeakKeyDictionary()


def host_of(service: "Service") -> Host:
    if service not in _hosts:
        _hosts[service] = Host(service.referee)
    return _hosts[service]


async def end_tournament_runs(service: "Service") -> None:
    """Waits until the server stops, and takes the runs down with it."""
    try:
        await asyncio.Event().wait()
    finally:
        runs = host_of(service).runs.values()
        while tasks := [task for task in runs if task.cancel()]:
            await asyncio.wait(tasks, timeout=0.2)
