"""Plays the seats that were handed to built-in bots. It never runs code, whatever is stored.

Every referee does this for every game. The guard on each write lets only one move through.
"""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext

import structlog

from littletown.events.errors import LittleTownError, NotFound, Unreachable
from littletown.services.bots import play_seats
from littletown.services.bots.built_ins import QUICK
from littletown.services.runtime.tasks import stop_all
from littletown.services.runtime.workers import cores
from littletown.services.server.service import Service
from littletown.services.store.broker import Entry

_RETRY_SECONDS = 1.0

logger = structlog.get_logger()


async def play_house_seats(service: Service) -> None:
    house = _House(service)
    try:
        with service.watch.listening(house.notice):
            for game in await service.directory.unfinished():
                if await service.seats.bots(game):
                    house.wake(game)
            await asyncio.Event().wait()
    finally:
        await house.close()


class _House:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._games: set[str] = set()
        """Those that have a bot, and have not been seen to end."""
        self._changed: set[str] = set()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        # Two queues for the cores, so that nobody's opponent waits behind whole games of bots.
        self._turns, self._whole_games = asyncio.Semaphore(cores()), asyncio.Semaphore(cores())

    def notice(self, entry: Entry) -> None:
        kind, _, game = entry.subject.partition(".")
        if kind == "bots" or (kind == "game" and game in self._games):
            self.wake(game)

    def wake(self, game: str) -> None:
        if game not in self._games:
            self._games.add(game)
            self._service.watch.follow(game)
        self._changed.add(game)
        if game not in self._tasks:
            self._tasks[game] = asyncio.create_task(self._attend(game))

    async def close(self) -> None:
        await stop_all(self._tasks.values())
        for game in list(self._games):
            self._forget(game)

    async def _attend(self, game: str) -> None:
        try:
            while game in self._changed:
                self._changed.remove(game)
                try:
                    await self._play(game)
                except Unreachable:
                    self._changed.add(game)
                    await asyncio.sleep(_RETRY_SECONDS)
                except NotFound:
                    # Its first record may be still to come, and will wake us.
                    pass
        except LittleTownError as error:
            logger.error("bots can't play", game=game, code=error.code)
            self._forget(game)
        except Exception:
            logger.exception("bots failed", game=game)
        finally:
            del self._tasks[game]

    async def _play(self, game: str) -> None:
        referee = self._service.referee
        bots, table = await self._service.seats.bots(game), (await referee.load(game)).table
        if table.status != "finished" and (not table.state or table.state.player.name in bots):
            async with self._queue(bots, len(table.created.setup.players)):
                table = (await play_seats(referee, game, bots)).table
        if table.status == "finished":
            self._forget(game)

    def _queue(self, bots: dict[str, str], players: int) -> AbstractAsyncContextManager[None]:
        if len(bots) == players:
            return self._whole_games
        return nullcontext() if set(bots.values()) <= set(QUICK) else self._turns

    def _forget(self, game: str) -> None:
        if game in self._games:
            self._games.remove(game)
            self._service.watch.unfollow(game)
        self._changed.discard(game)
