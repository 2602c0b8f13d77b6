"""Plays the seats that were handed to built-in bots. It never runs code, whatever is stored.

Whichever referee wrote a game's last record plays on. The others stand by, and take over if a bot
is left to move. The guard on each write lets only one move through.
"""

import asyncio
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext

import structlog

from littletown.events.canonical import decode
from littletown.events.errors import DamagedLog, LittleTownError, NotFound, Unreachable
from littletown.events.facts import TurnPassed
from littletown.events.records import PLAYER, Moved
from littletown.services.bots import play_seats
from littletown.services.bots.built_ins import QUICK
from littletown.services.runtime.tasks import stop_all
from littletown.services.runtime.workers import cores
from littletown.services.server.service import Service
from littletown.services.store.broker import Entry
from littletown.services.store.game_chain import milestone

_GRACE_SECONDS = 1.0
"""How long a record's own writer has to play what follows it."""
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
        self._games: dict[str, dict[int, str]] = {}
        """Those with a bot that have not been seen to end. Once read, each has its other seats."""
        self._changed: set[str] = set()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._standing_by: dict[str, asyncio.Handle] = {}
        self._loop = asyncio.get_running_loop()
        # Two queues for the cores, so that nobody's opponent waits behind whole games of bots.
        self._turns, self._whole_games = asyncio.Semaphore(cores()), asyncio.Semaphore(cores())

    def notice(self, entry: Entry) -> None:
        kind, _, game = entry.subject.partition(".")
        if kind == "bots" or (kind == "game" and game in self._games):
            self._follow(game)
            self._heard(game, entry)

    def wake(self, game: str) -> None:
        self._follow(game)
        self._changed.add(game)
        if game not in self._tasks:
            self._tasks[game] = asyncio.create_task(self._attend(game))

    async def close(self) -> None:
        for game in list(self._games):
            self._stand_by(game, None)
        await stop_all(self._tasks.values())
        for game in list(self._games):
            self._forget(game)

    def _heard(self, game: str, entry: Entry) -> None:
        if self._service.referee.journal.may_have_written(entry):
            self._stand_by(game, None)
            self.wake(game)
        elif entry.subject.startswith("game.") and milestone(entry) == "sealed":
            self._forget(game)
        else:
            later = self._loop.call_later(_GRACE_SECONDS, self._take_over, game, entry)
            self._stand_by(game, later)

    def _take_over(self, game: str, last: Entry) -> None:
        if not _leaves_it_to(self._games[game], last):
            self.wake(game)

    def _stand_by(self, game: str, call: asyncio.Handle | None) -> None:
        if earlier := self._standing_by.pop(game, None):
            earlier.cancel()
        if call:
            self._standing_by[game] = call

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
        if table.state and game in self._games:
            seats = enumerate(table.state.players)
            self._games[game] = {seat: each.name for seat, each in seats if each.name not in bots}
        if table.status != "finished" and (not table.state or table.state.player.name in bots):
            async with self._queue(bots, len(table.created.setup.players)):
                table = (await play_seats(referee, game, bots)).table
        if table.status == "finished":
            self._forget(game)

    def _queue(self, bots: dict[str, str], players: int) -> AbstractAsyncContextManager[None]:
        if len(bots) == players:
            return self._whole_games
        return nullcontext() if set(bots.values()) <= set(QUICK) else self._turns

    def _follow(self, game: str) -> None:
        if game not in self._games:
            self._games[game] = {}
            self._service.watch.follow(game)

    def _forget(self, game: str) -> None:
        if self._games.pop(game, None) is not None:
            self._service.watch.unfollow(game)
        self._stand_by(game, None)
        self._changed.discard(game)


def _leaves_it_to(people: Mapping[int, str], entry: Entry) -> bool:
    """Whether the entry is a move after which one of these seats is to move."""
    try:
        record = decode(entry.data)
    except DamagedLog:
        return False
    if milestone(entry) or not isinstance(record.body, Moved):
        return False
    turns = [fact.seat for fact in record.body.facts if isinstance(fact, TurnPassed)]
    return turns[-1] in people if turns else record.actor.removeprefix(PLAYER) in people.values()
