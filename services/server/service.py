"""Everything that a remote caller can ask for, with who may ask it. Front ends only parse."""

import asyncio
import secrets
from collections.abc import Mapping
from importlib.metadata import version

from littletown.aggregate.game.log import Log
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.errors import Forbidden, InvalidInput, quoted
from littletown.events.records import Moved
from littletown.events.text import name_key
from littletown.projections.feed import Event, events
from littletown.projections.view import View, view
from littletown.services.bots.built_ins import QUICK
from littletown.services.client import wire
from littletown.services.files.exports import write_export
from littletown.services.referee import Referee, Seats
from littletown.services.server.access import Access, Caller
from littletown.services.server.feeds import Feeds
from littletown.services.server.limits import Limits
from littletown.services.server.metrics import Metrics
from littletown.services.server.packs import uploaded_pack
from littletown.services.server.quotas import Quotas
from littletown.services.server.site import Site
from littletown.services.server.tournaments import TournamentService
from littletown.services.server.watch import Watch
from littletown.services.store.directory import Directory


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
        self.seats = Seats(referee.journal)
        self.quotas = Quotas(limits)
        self.access = Access(self.seats, self.quotas, operator_token)
        self.directory = directory
        self.feeds = Feeds(referee)
        self.tournaments = TournamentService(referee, directory)
        connection = referee.journal.connection
        self.metrics = Metrics(
            {
                "nats_connected": ("1 while NATS is connected.", lambda: connection.is_connected),
                "open_feeds": ("Feeds being read.", lambda: self.quotas.open_feeds),
                "cached_games": ("Games held in memory.", lambda: referee.store.cached),
            }
        )

    async def open(self, caller: Caller, game: str) -> Log:
        """The whole log, secrets included, for a caller who may look at this game."""
        log = await self.referee.settle(game)
        caller.viewer(game)
        return log

    async def create(self, caller: Caller, asked: wire.NewGame) -> wire.Seated:
        caller.check_operator()
        pack = await self.referee.store.packs.named(asked.pack, asked.variant)
        setup = set_up(
            pack,
            [seat if isinstance(seat, str) else seat.name or "" for seat in asked.players],
            asked.variant,
            board=asked.board,
            market=asked.market,
            new_buildings=asked.new_buildings,
            fixed_order=asked.fixed_order,
            clock=asked.clock,
        )
        bots = _bots_by_seat(asked.bots, setup.players)
        log = await self.referee.create(setup, pack, seed=asked.seed, waits=asked.wait)
        for name in bots if asked.wait else ():
            await self.referee.join(log.id, name, secrets.token_hex(16))
        return await self._seat(log, bots)

    async def fork(self, caller: Caller, game: str, asked: wire.NewFork) -> wire.Seated:
        parent = await self.open(caller, game)
        if not caller.operator:
            await self.referee.check_released(parent)
        bots = _bots_by_seat(asked.bots, parent.table.created.setup.players)
        parent.length_at(asked.at)
        if not caller.operator:
            # Or one request could keep a core busy for a whole game.
            if slow := set(bots.values()).difference(QUICK):
                raise Forbidden("operator-only", f"only the operator may seat the {min(slow)} bot")
            self.quotas.charge_fork(caller.address)
        return await self._seat(await self.referee.fork(parent, asked.at), bots)

    async def view(self, caller: Caller, game: str, at: int | None = None) -> View:
        log = await self.open(caller, game)
        released = await self.referee.released(log)
        return view(log.at(at), caller.name, released=released)

    async def moves(self, caller: Caller, game: str, at: int | None = None) -> list[str]:
        table = (await self.open(caller, game)).at(at)
        if table.state is None or table.status != "playing":
            return []
        return [str(move) for move in legal_moves(table.state)]

    async def history(self, caller: Caller, game: str, after: int = -1) -> list[Event]:
        return list(events(await self.open(caller, game), after))

    async def export(self, caller: Caller, game: str) -> bytes:
        log = await self.open(caller, game)
        if not caller.operator:
            await self.referee.check_released(log)
        return write_export(log)

    async def move(
        self, caller: Caller, game: str, asked: wire.NewMove, key: str | None = None
    ) -> wire.Played:
        name = caller.name if caller.game == game else await self._seat_of(caller, game)
        accepted = await self.referee.move(
            game, asked.move, by=name, at=asked.at, key=_checked(key)
        )
        assert isinstance(accepted.record.body, Moved)
        self.metrics.moves += 1
        return wire.Played(accepted.move, accepted.record.body.move, accepted.receipt)

    async def join(
        self, caller: Caller, game: str, asked: wire.Joining, key: str | None = None
    ) -> wire.Recorded:
        name = await self._seat_of(caller, game)
        accepted = await self.referee.join(game, name, asked.nonce, key=_checked(key))
        return wire.Recorded(accepted.move, accepted.receipt)

    async def resign(self, caller: Caller, game: str, key: str | None = None) -> wire.Recorded:
        name = await self._seat_of(caller, game)
        accepted = await self.referee.resign(game, name, key=_checked(key))
        return wire.Recorded(accepted.move, accepted.receipt)

    async def abort(
        self, caller: Caller, game: str, asked: wire.Aborting, key: str | None = None
    ) -> wire.Recorded:
        caller.check_operator()
        accepted = await self.referee.abort(game, asked.reason, key=_checked(key))
        return wire.Recorded(accepted.move, accepted.receipt)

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

    async def _seat_of(self, caller: Caller, game: str) -> str:
        """A game that doesn't exist is not found, whoever asks."""
        await self.referee.load(game)
        return caller.seat(game)

    async def _seat(self, log: Log, bots: dict[str, str]) -> wire.Seated:
        names = log.table.created.setup.players
        tokens = await self.seats.issue(log.id, [name for name in names if name not in bots])
        if bots:
            await self.seats.seat_bots(log.id, bots)
        self.metrics.games += 1
        seats = [wire.Seat(name, tokens.get(name), bots.get(name)) for name in names]
        return wire.Seated(log.id, seats)


def _bots_by_seat(bots: Mapping[str, str], players: tuple[str, ...]) -> dict[str, str]:
    names = {name_key(name): name for name in players}
    for name in bots:
        if name_key(name) not in names:
            raise InvalidInput("no-such-player", f"{quoted(name)} has a bot but is not a player")
    return {names[name_key(name)]: bot for name, bot in bots.items()}


def _checked(key: str | None) -> str | None:
    if key is not None and not 0 < len(key) <= wire.KEY_LENGTH:
        raise wire.Malformed("bad-key", f"a key has from 1 to {wire.KEY_LENGTH} characters")
    return key
