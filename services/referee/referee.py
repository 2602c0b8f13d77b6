"""The one referee behind every front end. It keeps only a cache, so any number can run."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.rules import spelled_out
from littletown.aggregate.views.view import View, view
from littletown.events.errors import (
    Conflict,
    Forbidden,
    LittleTownError,
    quoted,
)
from littletown.events.limits import REASON_LENGTH
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import (
    Aborted,
    Faulted,
    Forfeited,
    Joined,
    Moved,
    Paused,
    Record,
    Resigned,
    Resumed,
    Setup,
    Signature,
    TimeAdded,
)
from littletown.events.text import check_text
from littletown.services.audit.keys import Key, check_act
from littletown.services.referee.forks import ForkIds
from littletown.services.referee.players import Players
from littletown.services.referee.timekeeper import Timekeeper
from littletown.services.referee.writer import Accepted as Accepted
from littletown.services.referee.writer import Writer, command_id
from littletown.services.store.broker import Journal
from littletown.services.store.chain import wall_clock as wall_clock
from littletown.services.store.games import GameStore
from littletown.services.store.secrecy import secrecy_of


class Referee:
    """A `Log` that it returns is the cached one, and grows as the game goes on: only read it.

    `key` is a caller's idempotency key: a retry with the same one gets the first answer again.
    With `new_key`, a `signature` by a key that nothing vouches for adds that key to the seat.
    Given `now`, it takes the time from there alone, and gives back no outage.
    """

    def __init__(self, journal: Journal, key: Key, now: Callable[[], int] | None = None) -> None:
        self.journal = journal
        self.store = GameStore(journal)
        self.players = Players(journal, lambda: self.now())
        self.key = key
        self._writer = Writer(self.store, key, now)

    @property
    def now(self) -> Callable[[], int]:
        return self._writer.now

    @now.setter
    def now(self, clock: Callable[[], int]) -> None:
        self._writer.now, self._writer.timekeeper = clock, None

    @property
    def timekeeper(self) -> Timekeeper | None:
        return self._writer.timekeeper

    async def create(
        self,
        setup: Setup,
        pack: Pack,
        *,
        seed: int | None = None,
        waits: bool = False,
        id: str | None = None,
        secret: str | None = None,
        mirrors: tuple[str, ...] = (),
        tournament: str | None = None,
        rules: int | None = None,
        players: Mapping[str, str] | None = None,
        metadata: Mapping[str, str] | None = None,
        private: bool = False,
        check_in: int | None = None,
    ) -> Log:
        """A game with no tokens or house bots: `opening.py` makes those that have them.

        Given an `id` that exists with the same set-up, it returns that game.
        """
        log = Log.create(
            id or secrets.token_hex(6),
            setup,
            pack,
            secret or secrets.token_hex(32),
            time=self.now(),
            seed=seed,
            waits=waits,
            mirrors=mirrors,
            tournament=tournament,
            rules=rules,
            players=players,
            metadata=metadata,
            private=private,
            check_in=check_in,
        )
        try:
            # A game that lacks its deal is sound, and is dealt by whoever settles it next.
            return await self.store.put(log, at_once=False)
        except Conflict:
            if (await self.load(log.id)).table.created.setup != setup:
                raise
            return await self.settle(log.id)

    async def load(self, game: str, *, sequence: int | None = None) -> Log:
        return await self.store.load(game, sequence=sequence)

    async def settle(self, game: str) -> Log:
        """Loads the game and writes all that is owed, such as a deal, time-out or seal."""
        return await self._writer.settle(game)

    async def move(
        self,
        game: str,
        notation: str,
        *,
        by: str | None = None,
        at: int | None = None,
        key: str | None = None,
        signature: Signature | None = None,
        new_key: bool = False,
    ) -> Accepted:
        """Without `by` it is the move of whoever is to move, and without `at` it is made now."""
        move = parse_move(notation)
        position = (await self.settle(game)).table.moves if at is None else at

        def propose(table: Table) -> Act:
            _check_position(table, position)
            return procedure.moving(table, move, None if by is None else table.player_named(by))

        def is_repeat(log: Log, record: Record) -> bool:
            return _is_move(log, record, move, at)

        if signature and by is not None:
            signature = await self._with_vouchers(game, by, signature)
        return await self._writer.write(
            game, command_id(by, key), propose, is_repeat, signature, new_key, notation
        )

    async def moves(
        self, game: str, notations: Sequence[str], *, by: str | None = None, at: int | None = None
    ) -> list[Accepted]:
        """Several unsigned moves, all checked before the first is written."""
        log = await self.settle(game)
        rehearsal, positions = log.prefix(len(log.lines)), []
        _check_position(log.table, log.table.moves if at is None else at)
        name = None if by is None else log.table.player_named(by)
        for number, notation in enumerate(notations, 1):
            positions.append(rehearsal.table.moves)
            try:
                act = procedure.moving(rehearsal.table, parse_move(notation), name)
                check_act(rehearsal.table, act, None)
                rehearsal.write(act)
            except LittleTownError as error:
                if len(notations) > 1:
                    error.message = f"move {number}, {quoted(notation)}: {error}; none was made"
                raise
            rehearsal.settle()
        accepted: list[Accepted] = []
        for notation, position in zip(notations, positions, strict=True):
            try:
                accepted.append(await self.move(game, notation, by=by, at=position))
            except LittleTownError as error:
                if accepted:
                    error.message += f"; only {len(accepted)} of these moves could be made"
                raise
        return accepted

    async def join(
        self,
        game: str,
        name: str,
        nonce: str = "",
        *,
        key: str | None = None,
        signature: Signature | None = None,
        new_key: bool = False,
    ) -> Accepted:
        return await self._writer.write(
            game,
            command_id(name, key),
            lambda table: procedure.joining(table, table.player_named(name), nonce),
            lambda _, record: record.body == Joined(nonce),
            signature and await self._with_vouchers(game, name, signature),
            new_key,
        )

    async def resign(
        self,
        game: str,
        name: str,
        *,
        at: int | None = None,
        key: str | None = None,
        signature: Signature | None = None,
        new_key: bool = False,
    ) -> Accepted:
        """In a game between players that still waits for them, it declines: the game is aborted."""

        def propose(table: Table) -> Act:
            _check_position(table, table.moves if at is None else at)
            return procedure.resigning(table, table.player_named(name))

        return await self._writer.write(
            game,
            command_id(name, key),
            propose,
            lambda _, record: isinstance(record.body, Resigned | Aborted),
            signature and await self._with_vouchers(game, name, signature),
            new_key,
        )

    async def forfeit(
        self, game: str, name: str, reason: str, *, key: str | None = None
    ) -> Accepted:
        """The seat leaves as if it had resigned, but on the operator's word."""

        def is_repeat(log: Log, record: Record) -> bool:
            asked = log.table.player_named(name), check_text(reason, "the reason", REASON_LENGTH)
            body = record.body
            return isinstance(body, Forfeited) and (body.name, body.reason) == asked

        return await self._writer.write(
            game,
            command_id(None, key),
            lambda table: procedure.forfeiting(table, table.player_named(name), reason),
            is_repeat,
        )

    async def pause(self, game: str, *, key: str | None = None) -> Accepted:
        return await self._writer.write(
            game, command_id(None, key), procedure.pausing, lambda _, r: r.body == Paused()
        )

    async def resume(self, game: str, *, key: str | None = None) -> Accepted:
        return await self._writer.write(
            game, command_id(None, key), procedure.resuming, lambda _, r: r.body == Resumed()
        )

    async def add_time(
        self, game: str, name: str, milliseconds: int, *, key: str | None = None
    ) -> Accepted:
        return await self._writer.write(
            game,
            command_id(None, key),
            lambda table: procedure.adding_time(table, table.player_named(name), milliseconds),
            lambda log, r: r.body == TimeAdded(log.table.player_named(name), milliseconds),
        )

    async def fault(self, game: str, reason: str, *, at: int, key: str | None = None) -> Accepted:
        """The bot that is to move after `at` moves loses its turn."""

        def propose(table: Table) -> Act:
            _check_position(table, at)
            return procedure.faulting(table, reason)

        return await self._writer.write(
            game, command_id(None, key), propose, lambda _, record: isinstance(record.body, Faulted)
        )

    async def abort(self, game: str, reason: str, *, key: str | None = None) -> Accepted:
        return await self._writer.write(
            game,
            command_id(None, key),
            lambda table: procedure.aborting(table, reason),
            lambda _, record: (
                record.body == Aborted(check_text(reason, "the reason", REASON_LENGTH))
            ),
        )

    async def fork(self, parent: Log, at: int) -> Log:
        """The operator's fork, with no tokens or house bots."""
        command, now = secrets.token_hex(16), self.now()
        ids = ForkIds(self.journal, await self.journal.created(), parent, at)
        while True:
            with suppress(Conflict):
                return await self.put(parent.fork(at, await ids.next(), now, command))

    async def put(self, log: Log) -> Log:
        """Stores a log that is known to be sound, or what is missing of it, and settles it."""
        return await self.store.put(log, then=self._writer.owed)

    async def seat_of(self, game: str, player: str) -> str | None:
        """The name of the seat that the player with this id has in the game."""
        for name, id in (await self.store.players(game)).items():
            if id == player:
                return name
        return None

    async def is_hidden(self, log: Log) -> bool:
        return await self.store.is_hidden(log)

    async def is_deal_public(self, log: Log) -> bool:
        return (await secrecy_of(log, self.load)).deal_public

    async def released(self, log: Log) -> bool:
        """Whether its secrets may be shown: it has ended, and its deal is public."""
        return log.table.status == "finished" and await self.is_deal_public(log)

    async def check_released(self, log: Log) -> None:
        if not await self.released(log):
            raise _still_secret()

    async def check_deal_public(self, log: Log) -> None:
        """As `check_released`, but it also passes a running fork of a public deal."""
        if not await self.is_deal_public(log):
            raise _still_secret()

    async def view(self, game: str, viewer: str | None = None, at: int | None = None) -> View:
        log = await self.load(game)
        released = await self.released(log)
        return view(log.at(at), viewer, released=released)

    async def _with_vouchers(self, game: str, name: str, signature: Signature) -> Signature:
        """A key's first act in a game carries the vouchers that its player has stored."""
        table = (await self.store.cached_or_load(game)).table
        name = table.player_named(name)
        known = table.keys.get(name, ())
        if signature.key in known or not (player := (await self.store.players(game)).get(name)):
            return signature
        vouchers = await self.players.vouchers_for(player, signature.key, known)
        return replace(signature, vouchers=vouchers)


def _still_secret() -> Forbidden:
    return Forbidden(
        "still-secret",
        "the deal is secret until this game, and every game that shares it, has ended",
    )


def _check_position(table: Table, at: int) -> None:
    if at != table.moves:
        raise Conflict(
            "stale",
            f"the game is at move {table.moves}, not {at}"
            + (": someone else moved first" if at < table.moves else ""),
        )


def _is_move(log: Log, record: Record, move: Move, at: int | None) -> bool:
    before = log.prefix(record.seq).table
    return (
        isinstance(record.body, Moved)
        and before.state is not None
        and at in (None, before.moves)
        and str(spelled_out(before.state, move)) == record.body.move
    )
