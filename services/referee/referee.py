"""The one referee behind every front end. It keeps only a cache, so any number can run."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.rules import spelled_out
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
    Joined,
    Moved,
    Record,
    Resigned,
    Setup,
)
from littletown.events.text import check_text
from littletown.projections.view import View, view
from littletown.services.audit.keys import Key
from littletown.services.referee.forks import ForkIds, is_released
from littletown.services.referee.players import Players
from littletown.services.referee.writer import Accepted as Accepted
from littletown.services.referee.writer import Writer, command_id
from littletown.services.store.broker import Journal
from littletown.services.store.chain import wall_clock as wall_clock
from littletown.services.store.games import GameStore


class Referee:
    """A `Log` that it returns is the cached one, and grows as the game goes on: only read it.

    `key` is a caller's idempotency key: a retry with the same one gets the first answer again.
    """

    def __init__(self, journal: Journal, key: Key, now: Callable[[], int] = wall_clock) -> None:
        self.journal = journal
        self.store = GameStore(journal)
        self.players = Players(journal, lambda: self.now())
        self.key = key
        self.now = now
        self._writer = Writer(self.store, key, lambda: self.now())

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
    ) -> Log:
        """Given an `id` that exists with the same set-up, it returns that game."""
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
        )
        try:
            # A game that lacks its deal is sound, and is dealt by whoever settles it next.
            return await self.store.put(log, hidden=False)
        except Conflict:
            if (await self.load(log.id)).table.created.setup != setup:
                raise
            return await self.settle(log.id)

    async def load(self, game: str, *, sequence: int | None = None) -> Log:
        return await self.store.load(game, sequence=sequence)

    async def settle(self, game: str) -> Log:
        """Loads the game and writes all that is owed: a deal, time-out, default move or seal."""
        return await self.store.extend(game, self._writer.owed)

    async def move(
        self,
        game: str,
        notation: str,
        *,
        by: str | None = None,
        at: int | None = None,
        key: str | None = None,
    ) -> Accepted:
        """Without `by` it is the move of whoever is to move, and without `at` it is made now."""
        move = parse_move(notation)
        position = (await self.settle(game)).table.moves if at is None else at

        def propose(table: Table) -> Act:
            _check_position(table, position)
            return procedure.moving(table, move, None if by is None else table.player_named(by))

        def is_repeat(log: Log, record: Record) -> bool:
            return _is_move(log, record, move, at)

        return await self._writer.write(game, command_id(by, key), propose, is_repeat)

    async def moves(
        self, game: str, notations: Sequence[str], *, by: str | None = None, at: int | None = None
    ) -> list[Accepted]:
        """Several moves, all checked before the first is written."""
        log = await self.settle(game)
        rehearsal, positions = log.prefix(len(log.lines)), []
        _check_position(log.table, log.table.moves if at is None else at)
        name = None if by is None else log.table.player_named(by)
        for number, notation in enumerate(notations, 1):
            positions.append(rehearsal.table.moves)
            try:
                rehearsal.write(procedure.moving(rehearsal.table, parse_move(notation), name))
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
        self, game: str, name: str, nonce: str = "", *, key: str | None = None
    ) -> Accepted:
        return await self._writer.write(
            game,
            command_id(name, key),
            lambda table: procedure.joining(table, table.player_named(name), nonce),
            lambda _, record: record.body == Joined(nonce),
        )

    async def resign(self, game: str, name: str, *, key: str | None = None) -> Accepted:
        return await self._writer.write(
            game,
            command_id(name, key),
            lambda table: procedure.resigning(table, table.player_named(name)),
            lambda _, record: isinstance(record.body, Resigned),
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
        """A fork shares its parent's deal, so a server calls `check_released` for strangers."""
        command, now = secrets.token_hex(16), self.now()
        ids = ForkIds(self.journal, await self.journal.created(), parent, at)
        while True:
            with suppress(Conflict):
                return await self.put(parent.fork(at, await ids.next(), now, command))

    async def put(self, log: Log) -> Log:
        """Stores a log that is known to be sound, or what is missing of it, and settles it."""
        return await self.store.put(log, then=self._writer.owed)

    async def released(self, log: Log) -> bool:
        """Whether the deal is public: this game, its ancestors and its mirrors have all ended."""
        return await is_released(log, self.load)

    async def check_released(self, log: Log) -> None:
        if not await self.released(log):
            raise Forbidden(
                "still-secret",
                "the deal is secret until this game, and every game that shares it, has ended",
            )

    async def view(self, game: str, viewer: str | None = None, at: int | None = None) -> View:
        log = await self.load(game)
        released = await self.released(log)
        return view(log.at(at), viewer, released=released)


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
