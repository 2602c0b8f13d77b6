"""Who may start a game or a fork, and whom they may seat in it."""

from collections.abc import Iterable

from littletown.aggregate.game.log import Log
from littletown.aggregate.position.setup import set_up
from littletown.events.errors import Forbidden
from littletown.events.records import Clock
from littletown.services.bots.built_ins import QUICK
from littletown.services.client import wire
from littletown.services.referee import Referee
from littletown.services.referee.opening import OpenedGame, name_seats, open_fork, open_game
from littletown.services.server.caller import Caller
from littletown.services.server.quotas import Quotas
from littletown.services.server.site import Site
from littletown.services.store.visitors import VisitorStorage

_LEAST_BANK_MS = 60_000
_LEAST_INCREMENT_MS = 10_000


class GameOpener:
    def __init__(self, referee: Referee, quotas: Quotas, site: Site) -> None:
        self._referee = referee
        self._quotas = quotas
        self._site = site
        self.storage = VisitorStorage(referee.journal, quotas.limits.visitor_mb)

    def check_may_create(self, caller: Caller) -> None:
        if not self._site.open:
            caller.check_operator()
        elif not caller.operator:
            caller.own_player()

    async def create(self, caller: Caller, asked: wire.NewGame, key: str | None) -> wire.Seated:
        self.check_may_create(caller)
        retry_key = caller.retry_key(key)
        challenge = not caller.operator and _check_visitors_game(caller, asked)
        pack = await self._referee.store.packs.named(asked.pack, asked.variant)
        seating = await name_seats(self._referee, asked.players)
        setup = set_up(
            pack,
            seating.names,
            asked.variant,
            board=asked.board,
            market=asked.market,
            new_buildings=asked.new_buildings,
            fixed_order=asked.fixed_order,
            clock=asked.clock,
        )
        if not caller.operator:
            self._quotas.charge_game(caller.address)
        opened = await open_game(
            self._referee,
            setup,
            pack,
            bots=asked.bots,
            players=seating.players,
            seed=asked.seed,
            # Nobody is dealt into a stranger's game before they have joined it.
            waits=asked.wait or challenge,
            check_in=asked.check_in,
            private=asked.private,
            metadata=asked.metadata,
            key=retry_key,
            storage=None if caller.operator else self.storage,
        )
        return _seated(opened)

    async def fork(
        self, caller: Caller, parent: Log, asked: wire.NewFork, key: str | None
    ) -> wire.Seated:
        retry_key = caller.retry_key(key)
        if not caller.operator:
            await self._referee.check_deal_public(parent)
        parent.length_at(asked.at)
        if not caller.operator:
            _check_quick(asked.bots.values())
            if set(asked.players.values()) - {caller.player}:
                raise Forbidden("operator-only", "only the operator may seat another player")
            self._quotas.charge_fork(caller.address)
        opened = await open_fork(
            self._referee,
            parent,
            asked.at,
            bots=asked.bots,
            players=asked.players,
            visitor=not caller.operator,
            by=caller.player,
            key=retry_key,
            storage=None if caller.operator else self.storage,
        )
        return _seated(opened)


def _check_visitors_game(caller: Caller, asked: wire.NewGame) -> bool:
    """Returns whether it is a challenge: a game with another player, which can change ratings."""
    seats = [seat for seat in asked.players if isinstance(seat, wire.PlayerSeat)]
    others = [seat for seat in seats if seat.player != caller.player]
    if len(others) == len(seats):
        raise Forbidden(
            "not-seated",
            f'you can start only a game that you sit in: put {{"player": "{caller.player}"}} '
            "among its players",
        )
    _check_quick(asked.bots.values())
    for is_asked, what in (
        (asked.seed is not None, "choose the seed of"),
        (asked.check_in is not None, "set a check-in for"),
        (any(seat.name is not None for seat in seats), "name the players' seats in"),
    ):
        if others and is_asked:
            raise Forbidden("operator-only", f"only the operator may {what} a game between players")
    if others and asked.clock:
        _check_playable(asked.clock)
    return bool(others)


def _check_playable(clock: Clock) -> None:
    """Or a challenger could have the referee play the other side's game."""
    if clock.bank < _LEAST_BANK_MS and clock.increment < _LEAST_INCREMENT_MS:
        raise Forbidden(
            "operator-only",
            f"a challenge's clock needs at least {_LEAST_BANK_MS // 1000} seconds each, or "
            f"{_LEAST_INCREMENT_MS // 1000} seconds added a turn; only the operator may set less",
        )


def _check_quick(bots: Iterable[str]) -> None:
    """Or one request could keep a core busy for a whole game."""
    if slow := set(bots).difference(QUICK):
        raise Forbidden("operator-only", f"only the operator may seat the {min(slow)} bot")


def _seated(opened: OpenedGame) -> wire.Seated:
    table = opened.log.table
    seats = [
        wire.Seat(name, opened.tokens.get(name), opened.bots.get(name), table.players.get(name))
        for name in table.created.setup.players
    ]
    return wire.Seated(opened.log.id, seats)
