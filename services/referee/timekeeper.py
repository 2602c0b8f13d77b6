"""The time that all referees share, and the outages in it. docs/clocks.md has the rules."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TypeVar

import structlog

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.events.errors import Unreachable
from littletown.services.referee.outages import Span, joined, running_deadline
from littletown.services.referee.steady_clock import SteadyClock
from littletown.services.store.broker import Journal, api
from littletown.services.store.broker.stream import Info, describe
from littletown.services.store.heartbeat import Heartbeat, Heartbeats, NoStream
from littletown.services.store.lock import FailFastLock

BEAT_SECONDS = 0.5
SILENCE_MS = 2000
"""A longer gap between heartbeats is an outage. Times that differ by less count as agreeing."""
LASTING_SECONDS = 30.0
"""A wall clock that stays ahead for this long was corrected, or the machine has slept."""
_CUT_SECONDS = 2.5
"""After this long without a beat, a referee tries another server: its players' clocks may run."""
_STORAGE_SECONDS = 1.0
_STORAGE_RETRY_SECONDS = 2.0
_MOVE_BYTES = 1024

T = TypeVar("T")

logger = structlog.get_logger()


class Timekeeper:
    """A referee that is `serving` leaves a heartbeat at each `refresh`. A command only reads it."""

    def __init__(self, journal: Journal) -> None:
        self.now = SteadyClock()
        self.serving = False
        self.outages: tuple[Span, ...] = ()
        self._journal = journal
        self._heartbeats = Heartbeats(journal)
        self._lock = FailFastLock()
        self._last_beat = 0
        """When some referee is last known to have served."""
        self._answered = False
        self._stream_made = 0
        """A game that is older than the stream was restored from a backup."""
        self._found: Heartbeat | None = None
        """A heartbeat that was ahead of our time when we started, with no referee behind it."""
        self._stored = Heartbeat(0)
        self._first_sequences: dict[str, int] = {}
        """For a command: the journal's sequence of each game's first record."""
        self._refreshed = self._refreshes = self._lag_ms = 0
        self._lagging_since: float | None = None
        self._storage_failure: Unreachable | None = None
        self._storage_retry = 0.0

    async def join(self) -> None:
        """Takes the time from a running referee, if there is one, in place of the wall clock's."""
        if answer := await self._heartbeats.ask():
            self.now.set(answer.time)

    async def serve(self) -> None:
        """Beats until it is cancelled."""
        self.serving = True
        async with self._heartbeats.answering(self._answer, self._doubt_writes):
            heard = time.monotonic()
            while True:
                began = time.monotonic()
                try:
                    await self.refresh()
                    heard = time.monotonic()
                except Unreachable as error:
                    if error.code == "store-full":
                        await self._heartbeats.tell_full()
                    elif self._journal.replicas > 1 and time.monotonic() - heard > _CUT_SECONDS:
                        # Our server may be cut off from the others, and yet answer every ping.
                        await self._journal.connection.reconnect()
                        heard = time.monotonic()
                await asyncio.sleep(began + BEAT_SECONDS - time.monotonic())

    def is_stale(self, table: Table, now: int) -> bool:
        """Whether it must `refresh` before it dates a record of this timed game."""
        deadline = running_deadline(table)
        return (
            now - self._refreshed > SILENCE_MS
            or abs(self.now.lag_ms - self._lag_ms) > SILENCE_MS
            or self._lacks_sequence(table.game)
            # A time-out needs a heartbeat after the deadline, unless the turn began with no time.
            or (deadline is not None and max(self._refreshed, table.turn_began) < deadline <= now)
        )

    def spans(self, game: str) -> tuple[Span, ...]:
        """The outages that have ended. A restore is one, from before any record."""
        # The heartbeat's outages were over before a later game began, however they are dated.
        over = self._stored.time if self._is_after_heartbeat(game) else 0
        return (0, self._stream_made), *(span for span in self.outages if span[1] > over)

    def silent_since(self, log: Log) -> int | None:
        """For a command: when the outage began that this game is still in, if it is in one.

        A game that was made with no referee serving is played by commands, so it is in none.
        """
        if self.serving or self._answered:
            return None
        made, beat = log.records[0].time, max(self._last_beat, self._stored.time)
        later = self._is_after_heartbeat(log.id)
        served = made < beat + SILENCE_MS and (made > beat - SILENCE_MS or not later)
        return self._last_beat if served or made < self._stream_made else None

    async def locate(self, game: str) -> None:
        """Finds where the game begins in the journal, if `silent_since` will need that."""
        if self._lacks_sequence(game):
            first = await self._journal.first(f"game.{game}")
            self._first_sequences[game] = first.sequence if first else 0

    def _is_after_heartbeat(self, game: str) -> bool:
        """It goes by the journal's order, since the heartbeat may be dated ahead."""
        end = self._stored.end
        return end is not None and self._first_sequences.get(game, 0) > end

    def _lacks_sequence(self, game: str) -> bool:
        alone = not (self.serving or self._answered)
        return alone and self._stored.end is not None and game not in self._first_sequences

    async def refresh(self, recorded: int = 0) -> None:
        """Learns of outages and of the others' time. `recorded` is the time of a game's record."""
        begun = self._refreshes
        async with self._lock:
            # Callers who queued are served by one refresh. They check `is_stale` again after it.
            if self._refreshes > begun and recorded <= self.now():
                return
            if self.serving:
                await self._journal.check()
            if not self._stream_made:
                self._stream_made = min(_made(await describe(self._journal.link)), self.now())
            stored = await self._read()
            self._stored = stored or self._stored
            if stored and not self._refreshed and stored.time > self.now() + SILENCE_MS:
                self._found = stored
            if stored and stored != self._found:
                self._learn(stored)
            # Taken before we ask: a referee that returns meanwhile dates its records after it.
            now, silence = self.now(), list[Span]()
            if not self.serving or max(now - self._last_beat, recorded - now) > SILENCE_MS:
                await self._ask()
                if not self._answered and now - self._last_beat > SILENCE_MS:
                    silence.append((self._last_beat, now))
                now = self.now()
            now = self._catch_up(now, recorded)
            if self.serving:
                # Only a write shows that we serve: a server that is cut off still answers reads.
                outages = joined([*self.outages, *silence])
                await self._write(Heartbeat(now, outages, self._journal.health.end))
                self._last_beat = now
                for since, until in silence:
                    self._add_outage(since, until)
            self._refreshed = now
            self._refreshes += 1

    async def _ask(self) -> None:
        answer = await self._heartbeats.ask()
        self._answered = answer is not None
        if answer:
            if not self._refreshed:
                self.now.set(answer.time)
                self._stream_made = min(self._stream_made, answer.time)
            self._learn(answer)

    def _learn(self, heartbeat: Heartbeat) -> None:
        if heartbeat.time > self.now():
            self.now.set(heartbeat.time)
        self._last_beat = max(self._last_beat, heartbeat.time)
        self.outages = joined(self.outages + heartbeat.outages)

    def _catch_up(self, now: int, recorded: int) -> int:
        """Skips forward to a record's time or a lasting wall clock. The skip is an outage."""
        target, lag = now, self.now.lag_ms
        # A command keeps to the time of the referee that answered it.
        if lag <= SILENCE_MS or (self._answered and not self.serving):
            self._lagging_since = None
        elif self._lagging_since is None or abs(lag - self._lag_ms) > SILENCE_MS:
            self._lagging_since = time.monotonic()
        elif time.monotonic() - self._lagging_since > LASTING_SECONDS:
            target = now + lag
        if recorded > target + SILENCE_MS:
            # No other record is later than the heartbeat that we found, so one skip will do.
            target = max(recorded, self._found.time + SILENCE_MS if self._found else 0)
        if target > now:
            self.now.set(target)
            self._add_outage(now, target)
            now = target
        self._lag_ms = self.now.lag_ms
        return now

    def _add_outage(self, since: int, until: int) -> None:
        self.outages = joined([*self.outages, (since, until)])
        if since:
            logger.info("running clocks get time back", seconds=(until - since) / 1000)

    def _answer(self) -> Heartbeat | None:
        now = self.now()
        fresh = max(now - self._refreshed, abs(self.now.lag_ms - self._lag_ms)) <= SILENCE_MS
        return Heartbeat(now, self.outages) if fresh else None

    def _doubt_writes(self, cause: Unreachable) -> None:
        """Makes the next health check try a write."""
        if not (health := self._journal.health).failure:
            health.refused(cause, _MOVE_BYTES)

    async def _read(self) -> Heartbeat | None:
        if not self.serving:
            return await self._heartbeats.read()
        return await self._from_storage(self._heartbeats.read)

    async def _write(self, heartbeat: Heartbeat) -> None:
        """Play goes on without the heartbeat's stream, as long as the journal takes writes."""

        async def write() -> None:
            await self._heartbeats.write(heartbeat)
            self._storage_failure = None

        await self._from_storage(write)
        if (failure := self._storage_failure) and not isinstance(failure, NoStream):
            self._doubt_writes(failure)
            await self._journal.check()

    async def _from_storage(self, use: Callable[[], Awaitable[T]]) -> T | None:
        if time.monotonic() < self._storage_retry:
            return None
        try:
            async with asyncio.timeout(_STORAGE_SECONDS):
                return await use()
        except TimeoutError:
            failure = api.leaderless(self._journal.link)
        except Unreachable as error:
            failure = error
            if not self._storage_failure:
                logger.warning("heartbeat not stored", why=error.message)
        self._storage_failure = failure
        self._storage_retry = time.monotonic() + _STORAGE_RETRY_SECONDS
        return None


def _made(stream: Info) -> int:
    """When the stream was made. On 2.9 an edit can move `created` past its first message."""
    made = _milliseconds(stream.created)
    if stream.state.messages and (first := _milliseconds(stream.state.first_ts)) < made:
        # A game is dated a little before it is stored.
        return first - SILENCE_MS
    return made


def _milliseconds(iso_time: str) -> int:
    return int(datetime.fromisoformat(iso_time).timestamp() * 1000)
