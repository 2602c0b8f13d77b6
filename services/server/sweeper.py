"""Settles games that nobody is asking about: a deadline has passed, or a referee died midway.

It keeps nothing that a restart would lose, since deadlines follow from the logs. Every referee
runs one, and the guard on each write lets only one of them record a time-out.
"""

import asyncio
import random
from contextlib import suppress
from itertools import islice

import structlog

from littletown.aggregate.game.table import Table
from littletown.events.canonical import decode
from littletown.events.errors import DamagedLog, NotFound, Unreachable
from littletown.events.records import Clock, Created
from littletown.services.referee import Referee
from littletown.services.store.broker import Entry, LostRecords
from littletown.services.store.directory import Directory
from littletown.services.store.game_chain import LENGTH, milestone

_TICK_MS = 50
_GRACE_MS = 2000
"""How long a record's own writer has to write what follows from it."""
_RETRY_MS = 500
_HELD_RETRY_MS = 2000
_AT_ONCE = 64

logger = structlog.get_logger()


class Sweeper:
    def __init__(self, referee: Referee, directory: Directory) -> None:
        self._referee = referee
        self._directory = directory
        self._due: dict[str, int] = {}
        self._has_work = asyncio.Event()
        self._damaged: set[str] = set()
        self._new: dict[str, Clock | None] = {}
        """The clock of each game that has just been created, and has had no record since."""

    def notice(self, entry: Entry) -> None:
        if not entry.subject.startswith("game."):
            return
        game, kind = entry.subject.removeprefix("game."), milestone(entry)
        if kind == "dealt" and game in self._new:
            # Nothing is owed until a whole bank is spent, so the game need not be read before.
            clock = self._new.pop(game)
            dealt = decode(entry.data).time
            del self._due[game]
            if clock:
                self._look_at(game, dealt + clock.bank - self._referee.now())
            return
        self._new.pop(game, None)
        # A clock that has just started may have little time on it.
        if kind == "dealt" or _starts_a_clock(entry.data):
            self._look_at(game, _TICK_MS)
        elif kind == "sealed":
            self._due.pop(game, None)
        elif kind:
            self._look_at(game, _GRACE_MS)
            if created := _creation(entry):
                self._new[game] = created.setup.clock

    async def recover(self) -> None:
        """Finds the clocks that were running before this referee was."""
        for game in await self._directory.unfinished(timed=True):
            self._look_at(game, 0)

    async def run(self) -> None:
        keeper, outages = self._referee.timekeeper, None
        while True:
            if not self._due:
                self._has_work.clear()
                await self._has_work.wait()
                outages = keeper and keeper.outages
            now = self._referee.now()
            if keeper and keeper.outages != outages:
                # Every running clock gets its time back now, so that views show the new deadline.
                outages, self._due = keeper.outages, dict.fromkeys(self._due, now)
            games = iter([game for game, time in self._due.items() if time <= now])
            while some := list(islice(games, _AT_ONCE)):
                await asyncio.gather(*map(self._sweep, some))
            # Uneven, so that several referees seldom reach for one game together.
            await asyncio.sleep(random.uniform(0.5, 1.5) * _TICK_MS / 1000)

    async def _sweep(self, game: str) -> None:
        self._due.pop(game, None)
        self._new.pop(game, None)
        began = self._referee.now()
        try:
            table = (await self._referee.settle(game)).table
        except Unreachable:
            self._look_at(game, _RETRY_MS)
        except NotFound:
            return
        except DamagedLog as error:
            if game not in self._damaged:
                self._damaged.add(game)
                logger.error("damaged game not settled", game=game, code=error.code)
            if isinstance(error, LostRecords):
                # The loss may be mended or accepted, or be the whole store's and not this game's.
                self._look_at(game, _HELD_RETRY_MS)
        else:
            self._damaged.discard(game)
            if (time := _soonest_deadline(table, began)) is not None:
                # A deadline stays in the past while the store is full.
                self._look_at(game, time - self._referee.now() if time > began else _RETRY_MS)

    def _look_at(self, game: str, delay: int) -> None:
        time = self._referee.now() + delay
        self._due[game] = min(time, self._due.get(game, time))
        self._has_work.set()


def _creation(entry: Entry) -> Created | None:
    """The first record of a game that is neither a fork nor an import."""
    if b'"kind":"created"' in entry.data and LENGTH not in entry.headers:
        with suppress(DamagedLog):
            if isinstance(body := decode(entry.data).body, Created):
                return body
    return None


def _starts_a_clock(line: bytes) -> bool:
    """Whether it is the operator's start of a check-in, end of a pause, or gift of time."""
    signs = b'"check_in":', b'"kind":"resumed"', b'"kind":"time_added"'
    return line.startswith(b'{"actor":"operator"') and any(sign in line for sign in signs)


def _soonest_deadline(table: Table, now: int) -> int | None:
    """No clock can run out before this, whatever is played, so moves need not be watched.

    A paused game has none, and is looked at again when it is resumed.
    """
    if table.status == "waiting":
        return table.check_in_deadline
    if table.clock is None or table.state is None or table.deadline is None:
        return None
    others = (
        bank + table.clock.increment
        for seat, bank in enumerate(table.banks)
        if seat != table.state.seat
    )
    # A player with no time at all is timed out by whoever passes them the turn.
    return min([table.deadline, *(now + time for time in others if time)])
