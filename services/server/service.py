"""Everything that a remote caller can ask for, with who may ask it. Front ends only parse."""

import asyncio
from collections.abc import Hashable
from importlib.metadata import version

import structlog
from cachetools import LRUCache
from msgspec.structs import asdict

from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import View, view
from littletown.events.errors import Conflict, DamagedLog, Forbidden, NotFound
from littletown.events.records import Moved, Signature
from littletown.projections.feed import Event, events
from littletown.services.client import wire
from littletown.services.files.exports import write_export
from littletown.services.referee import Accepted, Referee, Seats
from littletown.services.runtime.background import Background
from littletown.services.server.access import Access
from littletown.services.server.announcer import Announcer
from littletown.services.server.bodies import misshapen
from littletown.services.server.caller import Caller, checked_key
from littletown.services.server.change_feeds import ChangeFeeds
from littletown.services.server.compressed import Compressed
from littletown.services.server.feeds import Feeds
from littletown.services.server.limits import Limits
from littletown.services.server.metrics import Metrics
from littletown.services.server.opener import GameOpener
from littletown.services.server.packs import uploaded_pack
from littletown.services.server.player_feeds import PlayerFeeds
from littletown.services.server.players import PlayerService
from littletown.services.server.previews import Previewed, open_preview, seat_preview
from littletown.services.server.priority import Priority
from littletown.services.server.quotas import Quotas
from littletown.services.server.site import Site
from littletown.services.server.tournaments import TournamentService
from littletown.services.server.watch import Watch
from littletown.services.store.directory import Directory
from littletown.services.store.game_chain import LENGTH

_ANSWERS_KEPT_BYTES = 16 * 2**20

logger = structlog.get_logger()


class Service:
    """Get one from `running`, which also starts what it does in the background."""

    def __init__(
        self,
        referee: Referee,
        directory: Directory,
        watch: Watch,
        limits: Limits,
        site: Site,
        operator_token: str | None,
    ) -> None:
        self.referee = referee
        self.watch = watch
        self.site = site
        self.about = wire.About(version("littletown"), site.open, limits.forks > 0, site.public_url)
        self.own_url = ""
        """Where this referee listens for HTTP, if it does."""
        self.failing_jobs: set[str] = set()
        self.seats = Seats(referee.journal)
        self.quotas = Quotas(limits)
        self.access = Access(self.seats, referee.players, self.quotas, operator_token)
        self.directory = directory
        self.background = Background()
        self.priority = Priority()
        self.answers = LRUCache[Hashable, Compressed](_ANSWERS_KEPT_BYTES, lambda body: body.size)
        """Those that anyone may see. `http/caching.py` decides what goes in."""
        self.feeds = Feeds(referee, watch)
        self.player_feeds = PlayerFeeds(referee, directory, watch)
        self.announcer = Announcer(directory)
        self.players = PlayerService(referee.players, directory, self.quotas, site)
        self.opener = GameOpener(referee, self.quotas, site)
        self.tournaments = TournamentService(referee, directory)
        self.change_feeds = ChangeFeeds(
            watch, directory, self.announcer, self.tournaments.director.logs
        )
        connection = referee.journal.connection
        self.metrics = Metrics(
            {
                "nats_connected": ("1 while NATS is connected.", lambda: connection.is_connected),
                "open_feeds": ("Feeds being read.", lambda: self.quotas.open_feeds),
                "cached_games": ("Games held in memory.", lambda: referee.store.cached),
            }
        )

    def close_feeds(self) -> None:
        """Ends every feed and background job, so that its caller goes on at another referee."""
        for feeds in (self.feeds, self.player_feeds, self.announcer, self.change_feeds):
            feeds.close()
        self.background.close()

    async def open(self, caller: Caller, game: str) -> Log:
        """The whole log, secrets included, for a caller who may look at this game.

        Every request about a game comes through here, unless it is the operator's or a seat's own.
        Whoever has no seat in it waits for a turn, and may be told that the server is busy.
        """
        if caller.is_spectator:
            await self.priority.requests.turn()
        try:
            log = await self.referee.settle(game)
        except DamagedLog:
            if await self._may_be_hidden_from(caller, game):
                raise _no_such_game(game) from None
            raise
        if caller.operator or await self.viewer(caller, game):
            return log
        if await self.referee.is_hidden(log):
            raise _no_such_game(game)
        if caller.game:
            raise Forbidden("wrong-game", f"this token is for a seat in the game {caller.game}")
        if caller.player:
            await self.priority.requests.turn()
        return log

    async def viewer(self, caller: Caller, game: str) -> str | None:
        """The name of the caller's seat in this game. The operator has none."""
        if caller.player:
            return await self.referee.seat_of(game, caller.player)
        return caller.name if caller.game == game else None

    async def page(self, caller: Caller, asked: wire.Listing) -> wire.GamePage:
        if caller.is_spectator:
            await self.priority.requests.turn()
        return await self.directory.page(**asdict(asked), reader=caller.reader)

    async def create(
        self, caller: Caller, asked: wire.NewGame, key: str | None = None
    ) -> wire.Seated:
        seated = await self.opener.create(caller, asked, key)
        self.metrics.games += 1
        return seated

    async def fork(
        self, caller: Caller, game: str, asked: wire.NewFork, key: str | None = None
    ) -> wire.Seated:
        parent = await self.open(caller, game)
        seated = await self.opener.fork(caller, parent, asked, key)
        await self._note_secrets_read(caller, parent, "forked")
        self.metrics.games += 1
        return seated

    async def view(self, caller: Caller, game: str, at: int | None = None) -> View:
        log = await self.open(caller, game)
        released = await self.referee.released(log)
        return view(log.at(at), await self.viewer(caller, game), released=released)

    async def moves(self, caller: Caller, game: str, at: int | None = None) -> list[str]:
        table = (await self.open(caller, game)).at(at)
        if table.state is None or table.status != "playing":
            return []
        return [str(move) for move in legal_moves(table.state)]

    async def preview(self, caller: Caller, game: str, asked: wire.NewPreview) -> wire.Preview:
        tried = await self.try_out(caller, game, asked)
        return wire.Preview(tried.view, [str(move) for move in tried.moves])

    async def try_out(
        self, caller: Caller, game: str, asked: wire.NewPreview, *, as_mover: bool = False
    ) -> Previewed:
        """With `as_mover`, a game whose hands are open is seen from the seat to move."""
        log = await self.open(caller, game)
        viewer = await self.viewer(caller, game)
        if (
            viewer is None
            or log.table.status == "finished"
            or await self.referee.is_deal_public(log)
        ):
            await self.referee.check_deal_public(log)
            released = await self.referee.released(log)
            table, as_mover = log.at(asked.at), as_mover and released
            return open_preview(table, viewer, asked.moves, released=released, as_mover=as_mover)
        if asked.at != log.table.moves:
            raise Conflict("stale", f"the game is at move {log.table.moves}, not {asked.at}")
        return seat_preview(log.table, viewer, asked.moves)

    async def history(self, caller: Caller, game: str, after: int = -1) -> list[Event]:
        return list(events(await self.open(caller, game), after))

    async def export(self, caller: Caller, game: str) -> bytes:
        log = await self.open(caller, game)
        if not caller.operator:
            await self.referee.check_released(log)
        await self._note_secrets_read(caller, log, "exported")
        return write_export(log)

    async def move(
        self, caller: Caller, game: str, asked: wire.NewMove, key: str | None = None
    ) -> wire.Played:
        name = await self.seat_of(caller, game)
        with self.priority:
            accepted = await self.referee.move(
                game,
                asked.move,
                by=name,
                at=asked.at,
                key=checked_key(key),
                signature=_signature(asked.signature),
                new_key=asked.new_key,
            )
        assert isinstance(accepted.record.body, Moved)
        self.metrics.moves += 1
        return wire.Played(accepted.move, accepted.record.body.move, accepted.receipt)

    async def join(
        self, caller: Caller, game: str, asked: wire.Joining, key: str | None = None
    ) -> wire.Recorded:
        accepted = await self.referee.join(
            game,
            await self.seat_of(caller, game),
            asked.nonce,
            key=checked_key(key),
            signature=_signature(asked.signature),
            new_key=asked.new_key,
        )
        return _recorded(accepted)

    async def resign(
        self, caller: Caller, game: str, asked: wire.Resigning, key: str | None = None
    ) -> wire.Recorded:
        name = await self.seat_of(caller, game)
        if asked.signature and asked.at is None:
            raise misshapen("a signed resignation needs the `at` that was signed")
        accepted = await self.referee.resign(
            game,
            name,
            at=asked.at,
            key=checked_key(key),
            signature=_signature(asked.signature),
            new_key=asked.new_key,
        )
        return _recorded(accepted)

    async def abort(
        self, caller: Caller, game: str, asked: wire.Aborting, key: str | None = None
    ) -> wire.Recorded:
        caller.check_operator()
        return _recorded(await self.referee.abort(game, asked.reason, key=checked_key(key)))

    async def change_clock(
        self, caller: Caller, game: str, asked: wire.ClockChange, key: str | None = None
    ) -> wire.Recorded:
        caller.check_operator()
        key = checked_key(key)
        match asked:
            case wire.ClockChange("pause", None, None):
                return _recorded(await self.referee.pause(game, key=key))
            case wire.ClockChange("resume", None, None):
                return _recorded(await self.referee.resume(game, key=key))
            case wire.ClockChange("add", str(name), int(milliseconds)):
                return _recorded(await self.referee.add_time(game, name, milliseconds, key=key))
        raise misshapen("`add` needs `name` and `milliseconds`, and the other actions take neither")

    async def replace_token(self, caller: Caller, game: str, asked: wire.NewToken) -> wire.Seat:
        caller.check_operator()
        name = (await self.referee.load(game)).table.player_named(asked.name)
        return wire.Seat(name, (await self.seats.issue(game, [name]))[name])

    async def store_pack(self, caller: Caller, toml: bytes) -> wire.StoredPack:
        """It needs no idempotency key, since a pack is stored under its own hash."""
        caller.check_operator()
        pack = await asyncio.to_thread(uploaded_pack, toml)
        await self.referee.store.packs.put(pack)
        return wire.StoredPack(pack.hash)

    async def seat_of(self, caller: Caller, game: str) -> str:
        try:
            if name := await self.viewer(caller, game):
                return name
        except DamagedLog:
            pass  # `open` decides who is told of the damage.
        await self.open(caller, game)
        raise caller.refusal("seat-only", "the token of a seat in this game")

    async def _may_be_hidden_from(self, caller: Caller, game: str) -> bool:
        """For a log that can't be read, by its first line: it is private, or a fork."""
        first = await self.referee.journal.first(f"game.{game}")
        if first is None or caller.operator or caller.game == game:
            return False
        is_fork = LENGTH in first.headers and game.encode() not in first.data
        if caller.player and f'"{caller.player}"'.encode() in first.data:
            return is_fork
        return is_fork or b'"private":true' in first.data

    async def _note_secrets_read(self, caller: Caller, log: Log, how: str) -> None:
        if caller.operator and not await self.referee.released(log):
            logger.warning(
                f"secret game {how}", game=log.id, caller=caller.account, address=caller.address
            )


def _no_such_game(game: str) -> NotFound:
    """Word for word what the store says of a game that doesn't exist."""
    return NotFound("no-such-game", f"there is no game {game}")


def _signature(signed: wire.Signed | None) -> Signature | None:
    return Signature(signed.key, signed.seen, signed.value) if signed else None


def _recorded(accepted: Accepted) -> wire.Recorded:
    return wire.Recorded(accepted.move, accepted.receipt)
