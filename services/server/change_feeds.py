"""Feeds that say only that a tournament or the lobby has changed, so that a page need not poll.

All readers of one feed share one task, and a burst of changes is one event. An event holds nothing
but a random id, so it can't show a secret, and a reader who misses some needs only the next.
"""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable, Hashable
from contextlib import ExitStack, aclosing, suppress
from functools import partial

import msgspec
import structlog

from littletown.events.errors import LittleTownError
from littletown.services.client.wire import LONGEST_PAGE, Change
from littletown.services.server.announcer import Announcer
from littletown.services.server.caller import Caller
from littletown.services.server.feeds import KEEP_ALIVE, KEEP_ALIVE_SECONDS, OPENING
from littletown.services.server.watch import Watch
from littletown.services.store.broker import Entry
from littletown.services.store.directory import Directory
from littletown.services.store.tournaments import TournamentLogs

_GATHER_SECONDS = 1.0
# Every entrant's page loads the tournament after each event, so a large one has fewer events.
_GATHER_SECONDS_PER_ENTRANT = 0.005
# A lobby loads five lists after each event, so a full one has fewer too.
_GATHER_SECONDS_PER_LOBBY = 0.01
# A referee doesn't hear every move, so it finds those of the lobby's games in the directory.
_LOBBY_LOOK_SECONDS = 1.0
_STOP_AGAIN_SECONDS = 0.2
_MOVED = b'"kind":"moved"'

Changes = Callable[[], AsyncGenerator[None, None]]
"""Yields once it can miss no change, and after each burst of them."""

logger = structlog.get_logger()


class _Channel:
    """`frame` is the latest event."""

    def __init__(self, changes: Changes) -> None:
        self.frame = b""
        self.readers: set[asyncio.Event] = set()
        self.task = asyncio.create_task(self._tell(changes))
        self.task.add_done_callback(lambda _: self._wake())

    def stop(self) -> None:
        """Again until it has ended, since the NATS client can swallow a cancellation."""
        if self.task.cancel():
            self.task.get_loop().call_later(_STOP_AGAIN_SECONDS, self.stop)

    async def _tell(self, changes: Changes) -> None:
        # On a failure the feed ends, and its readers open it again.
        try:
            async with aclosing(changes()) as bursts:
                async for _ in bursts:
                    self.frame = b"data: %b\n\n" % msgspec.json.encode(Change(secrets.token_hex(8)))
                    self._wake()
        except LittleTownError as error:
            logger.warning("feed ended", code=error.code)
        except Exception:
            logger.exception("feed failed")

    def _wake(self) -> None:
        for news in self.readers:
            news.set()


class ChangeFeeds:
    def __init__(
        self, watch: Watch, directory: Directory, announcer: Announcer, tournaments: TournamentLogs
    ) -> None:
        self._watch = watch
        self._directory = directory
        self._announcer = announcer
        self._tournaments = tournaments
        self._channels: dict[Hashable, _Channel] = {}
        self._closed = False

    def close(self) -> None:
        """Ends every feed, so that its reader goes on at another referee."""
        self._closed = True
        for channel in self._channels.values():
            channel.stop()

    async def tournament(self, id: str, *, moves: bool) -> AsyncGenerator[bytes, None]:
        """A move at a table is a change only with `moves`. A wrong `id` is refused by this call."""
        await self._tournaments.load(id)
        return self._frames((id, moves), partial(self._tournament_changes, id, moves))

    def lobby(self) -> AsyncGenerator[bytes, None]:
        """Of the games and tournaments that anyone may list."""
        return self._frames("lobby", self._lobby_changes)

    async def _frames(self, key: Hashable, changes: Changes) -> AsyncGenerator[bytes, None]:
        if self._closed:
            return
        channel = self._channels.get(key)
        if channel is None or channel.task.done():
            channel = self._channels[key] = _Channel(changes)
        news, sent = asyncio.Event(), b""
        channel.readers.add(news)
        try:
            yield OPENING
            while not channel.task.done():
                news.clear()
                if channel.frame != sent:
                    yield (sent := channel.frame)
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                        await news.wait()
                if not news.is_set():
                    yield KEEP_ALIVE
        finally:
            channel.readers.remove(news)
            if not channel.readers and self._channels.get(key) is channel:
                self._channels.pop(key).stop()

    async def _tournament_changes(self, id: str, moves: bool) -> AsyncGenerator[None, None]:
        changed, own = asyncio.Event(), f"tournament.{id}"
        games = set[str]()

        def notice(entry: Entry) -> None:
            at_a_table = entry.subject.removeprefix("game.") in games
            if entry.subject == own or (at_a_table and (moves or _MOVED not in entry.data)):
                changed.set()

        with self._watch.listening(notice):
            while True:
                changed.clear()
                tournament = await self._tournaments.load(id)
                games = {game for table in tournament.open_tables for game in table.games}
                pause = _GATHER_SECONDS + _GATHER_SECONDS_PER_ENTRANT * len(tournament.players)
                # Whatever is missed between two of these is before the next event, and so in it.
                with ExitStack() as followed:
                    for game in games if moves else ():
                        followed.enter_context(self._watch.following(game))
                    yield
                    await asyncio.sleep(pause)
                    await changed.wait()

    async def _lobby_changes(self) -> AsyncGenerator[None, None]:
        after: str | None = await self._directory.latest_id()
        told = None
        while True:
            listed = (
                after,
                await self._directory.page(status="waiting", limit=LONGEST_PAGE),
                await self._directory.page(status="playing", limit=LONGEST_PAGE),
                await self._directory.tournaments(),
            )
            if listed != told:
                told = listed
                yield
            readers = len(channel.readers) if (channel := self._channels.get("lobby")) else 0
            await asyncio.sleep(_GATHER_SECONDS + _GATHER_SECONDS_PER_LOBBY * readers)
            await self._announcer.next(Caller(), after, _LOBBY_LOOK_SECONDS)
            after = await self._directory.latest_id()
