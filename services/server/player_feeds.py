"""Each player's own feed. Events follow from how their games stand, so none can be missed."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import msgspec
import structlog

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.canonical import decode
from littletown.events.errors import DamagedLog, NotFound, Unreachable
from littletown.events.records import Created, Dealt, Forked, Moved, Resumed
from littletown.services.client.wire import PlayerEvent
from littletown.services.referee import Referee
from littletown.services.server.feeds import KEEP_ALIVE, KEEP_ALIVE_SECONDS, OPENING
from littletown.services.server.watch import Watch
from littletown.services.store.broker import Entry
from littletown.services.store.directory import Directory
from littletown.services.store.game_chain import LENGTH

_EVENTS_AT_ONCE = 8
"""Each may hold a view, and over NATS they must fit in one message."""
_PAIRINGS_KEPT = 64
_RETRY_SECONDS = 1.0

logger = structlog.get_logger()


class OneSeat(NamedTuple):
    game: str
    name: str


class PlayerFeed:
    """One reader's place. A slow reader skips the turns that have passed: nothing queues up.

    With `only`, it tells of that seat alone, and closes when its game has ended.
    """

    def __init__(
        self, feeds: "PlayerFeeds", player: str, told: dict[str, int], only: OneSeat | None
    ) -> None:
        self.only = only
        self.told = dict(told)
        """For each game that was told as `seated`, the record that began the last turn told."""
        self.closed = False
        self._feeds = feeds
        self._referee = feeds.referee
        self._player = player
        self._listed = only is not None
        self._changed: dict[str, int | None] = {}
        """The games to look at, each with the journal's sequence of its change if that is known."""
        self._following = set[str]()
        self._pairings = deque[PlayerEvent](maxlen=_PAIRINGS_KEPT)
        self._news = asyncio.Event()
        self._interrupted = False
        for game in [only.game] if only else told:
            self.look_at(game)

    def look_at(self, game: str, sequence: int | None = None) -> None:
        self._following.add(game)
        self._feeds.follow(game, self)
        self._changed[game] = sequence
        self._news.set()

    def add(self, event: PlayerEvent) -> None:
        self._pairings.append(event)
        self._news.set()

    def interrupt(self) -> None:
        self._interrupted = True
        self._news.set()

    def leave(self) -> None:
        for game in list(self._following):
            self._unfollow(game)

    async def next(self, seconds: float) -> list[PlayerEvent]:
        """The next events. There are none if `seconds` pass first, or if it is interrupted."""
        loop = asyncio.get_running_loop()
        deadline, events = loop.time() + seconds, list[PlayerEvent]()
        while True:
            self._news.clear()
            until = deadline
            try:
                await self._collect(events)
            except Unreachable:
                until = min(until, loop.time() + _RETRY_SECONDS)
            if events or self.closed or self._interrupted or loop.time() >= deadline:
                self._interrupted = False
                return events
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await self._news.wait()

    async def _collect(self, events: list[PlayerEvent]) -> None:
        if not self._listed:
            for summary in await self._feeds.directory.unfinished_of(self._player):
                self.look_at(summary.game)
            self._listed = True
        events += self._pairings
        self._pairings.clear()
        while self._changed and len(events) < _EVENTS_AT_ONCE:
            game = next(iter(self._changed))
            sequence = self._changed.pop(game)
            try:
                events += await self._events_of(await self._referee.load(game, sequence=sequence))
            except Unreachable:
                self._changed.setdefault(game, sequence)
                raise
            except NotFound:
                self._forget(game)
            except DamagedLog as error:
                logger.error("damaged game left out of a feed", game=game, code=error.code)
                self._forget(game)

    async def _events_of(self, log: Log) -> list[PlayerEvent]:
        released = await self._referee.released(log)
        name = self.only.name if self.only else await self._referee.seat_of(log.id, self._player)
        game, table = log.id, log.table
        if name is None:
            self._forget(game)
            return []
        tournament = None if table.forked else table.created.tournament
        turn, events = _turn(log, name), list[PlayerEvent]()
        if table.status != "finished" and game in self.told and turn in (None, self.told[game]):
            return events
        seen = view(table, name, released=released)
        if game not in self.told:
            self.told[game] = 0
            events.append(PlayerEvent("seated", game, name, seen, None, tournament))
        if table.state and turn:
            self.told[game] = turn
            moves = [str(move) for move in legal_moves(table.state)]
            events.append(PlayerEvent("your_turn", game, name, seen, moves, tournament))
        if table.status == "finished":
            self._forget(game)
            events.append(PlayerEvent("ended", game, name, seen, None, tournament))
        return events

    def _forget(self, game: str) -> None:
        self.told.pop(game, None)
        self._changed.pop(game, None)
        self._unfollow(game)
        self.closed |= self.only is not None

    def _unfollow(self, game: str) -> None:
        self._following.remove(game)
        self._feeds.unfollow(game, self)


def _turn(log: Log, name: str) -> int | None:
    """The number of the record since which this seat can move, if it can."""
    table = log.table
    if table.status != "playing" or table.paused or not table.state:
        return None
    if table.state.player.name != name or procedure.owed(table, table.time):
        return None
    starts = Dealt, Moved, Forked, Resumed
    return next(record.seq for record in reversed(log.records) if isinstance(record.body, starts))


class PlayerFeeds:
    """The player feeds that are open at this referee."""

    def __init__(self, referee: Referee, directory: Directory, watch: Watch) -> None:
        self.referee = referee
        self.directory = directory
        self._watch = watch
        self.by_game: dict[str, set[PlayerFeed]] = {}
        self._by_player: dict[str, set[PlayerFeed]] = {}
        """By the player's id, or for a seat's token by the subject of its game's tokens."""
        self._closed = False

    @contextmanager
    def reading(
        self, player: str, told: dict[str, int], only: OneSeat | None = None
    ) -> Iterator[PlayerFeed]:
        feed = PlayerFeed(self, player, told, only)
        feed.closed = self._closed
        feeds = self._by_player.setdefault(player, set())
        feeds.add(feed)
        try:
            yield feed
        finally:
            feed.leave()
            feeds.remove(feed)
            if not feeds:
                del self._by_player[player]

    def follow(self, game: str, feed: PlayerFeed) -> None:
        if game not in self.by_game:
            self._watch.follow(game)
        self.by_game.setdefault(game, set()).add(feed)

    def unfollow(self, game: str, feed: PlayerFeed) -> None:
        self.by_game[game].remove(feed)
        if not self.by_game[game]:
            del self.by_game[game]
            self._watch.unfollow(game)

    async def frames(self, player: str, only: OneSeat | None = None) -> AsyncGenerator[bytes, None]:
        """The feed as server-sent events, with a comment while nothing happens."""
        with self.reading(player, {}, only) as feed:
            yield OPENING
            while not feed.closed:
                events = await feed.next(KEEP_ALIVE_SECONDS)
                lines = (b"data: %b\n\n" % msgspec.json.encode(event) for event in events)
                yield b"".join(lines) or KEEP_ALIVE

    def seat_frames(self, seat: OneSeat, player: str | None) -> AsyncGenerator[bytes, None]:
        """`player` is the reader, unless they have the seat's own token."""
        return self.frames(player or f"seats.{seat.game}", seat)

    def tell(self, player: str, event: PlayerEvent) -> None:
        """Sends an event that no game's log holds, such as `paired`, to this referee's readers.

        Call it from a listener of the `Watch`, so that every referee tells its own.
        """
        for feed in self._of_all_games(player):
            feed.add(event)

    def notice(self, entry: Entry) -> None:
        if not self._by_player:
            return
        kind, _, id = entry.subject.partition(".")
        if kind in ("player", "seats"):
            # So that a feed whose token was replaced ends at once.
            for feed in self._by_player.get(id if kind == "player" else entry.subject, ()):
                feed.interrupt()
        elif kind == "game":
            for player in _seated_by(entry, id):
                for feed in self._of_all_games(player):
                    feed.look_at(id, entry.sequence)
            for feed in self.by_game.get(id, ()):
                feed.look_at(id, entry.sequence)

    def close(self) -> None:
        """Ends every feed, so that its reader goes on at another referee."""
        self._closed = True
        for feeds in self._by_player.values():
            for feed in feeds:
                feed.closed = True
                feed.interrupt()

    def _of_all_games(self, player: str) -> list[PlayerFeed]:
        return [feed for feed in self._by_player.get(player, ()) if not feed.only]


def _seated_by(entry: Entry, game: str) -> list[str]:
    """The players that this message seats. A record copied to a fork or import seats nobody."""
    starts = b'"kind":"created"' in entry.data or b'"kind":"forked"' in entry.data
    if not starts or LENGTH in entry.headers:
        return []
    record = decode(entry.data)
    if isinstance(record.body, Created | Forked) and record.game == game:
        return list(record.body.players.values())
    return []
