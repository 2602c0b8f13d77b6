"""The one referee behind every front end. It keeps only a cache, so any number can run."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import count

import structlog
from msgspec import Struct

from littletown.aggregate import procedure
from littletown.aggregate.decide import spelled_out
from littletown.aggregate.log import Log
from littletown.aggregate.pack import Pack
from littletown.aggregate.procedure import Act
from littletown.aggregate.table import Table
from littletown.events.canonical import digest, encode
from littletown.events.errors import (
    Conflict,
    Forbidden,
    IllegalMove,
    LittleTownError,
    NotFound,
    Unreachable,
    quoted,
)
from littletown.events.moves import Move
from littletown.events.notation import parse_move
from littletown.events.records import (
    Aborted,
    Faulted,
    Forked,
    Joined,
    Moved,
    Receipt,
    Record,
    Resigned,
    Setup,
    is_game_id,
)
from littletown.projections.view import View, view
from littletown.services.broker import Journal, Overtaken
from littletown.services.keys import Key
from littletown.services.referee.store import GameStore, Shelf

RUNNING_KEPT = 1024
FINISHED_KEPT = 64

logger = structlog.get_logger()


class Accepted(Struct, frozen=True):
    """`move` is how many moves there were once `record` was written."""

    record: Record
    move: int
    receipt: Receipt


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Referee:
    """A `Log` that it returns is its own, and grows as the game goes on: read it, never write it.

    A caller's `key` makes a write exactly-once: the same key gets the first answer again.
    """

    def __init__(self, journal: Journal, key: Key, now: Callable[[], int] = wall_clock) -> None:
        self.journal = journal
        self.store = GameStore(journal)
        self.key = key
        self.now = now
        self._running: OrderedDict[str, Shelf] = OrderedDict()
        self._finished: OrderedDict[str, Shelf] = OrderedDict()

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
        shelf = self._shelf(log.id)
        async with shelf.lock:
            try:
                # A game that lacks its deal is sound, and is dealt by whoever settles it next.
                await self.store.put(shelf, log, hidden=False)
            except Conflict:
                if shelf.log.table.created.setup != setup:
                    raise
                await self._settle(shelf)
            return self._file(shelf)

    async def load(self, game: str) -> Log:
        """The game with this whole id, up to date."""
        shelf = self._shelf(game)
        async with shelf.lock:
            if not (shelf.found and shelf.found.table.sealed):
                await self.store.read_on(shelf)
            return self._file(shelf)

    async def settle(self, game: str) -> Log:
        """Loads the game and writes all that is owed: a deal, time-out, default move or seal."""
        shelf = self._shelf(game)
        async with shelf.lock:
            await self.store.read_on(shelf)
            self._file(shelf)
            await self._settle(shelf)
            return self._file(shelf)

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

        return await self._write(game, _command(by, key), propose, is_repeat)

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
                    error.message += f"; only the first {len(accepted)} of these moves were made"
                raise
        return accepted

    async def join(
        self, game: str, name: str, nonce: str = "", *, key: str | None = None
    ) -> Accepted:
        return await self._write(
            game,
            _command(name, key),
            lambda table: procedure.joining(table, table.player_named(name), nonce),
            lambda _, record: record.body == Joined(nonce),
        )

    async def resign(self, game: str, name: str, *, key: str | None = None) -> Accepted:
        return await self._write(
            game,
            _command(name, key),
            lambda table: procedure.resigning(table, table.player_named(name)),
            lambda _, record: isinstance(record.body, Resigned),
        )

    async def fault(self, game: str, reason: str, *, at: int, key: str | None = None) -> Accepted:
        """The bot that is to move after `at` moves loses its turn."""

        def propose(table: Table) -> Act:
            _check_position(table, at)
            return procedure.faulting(table, reason)

        return await self._write(
            game, _command(None, key), propose, lambda _, record: isinstance(record.body, Faulted)
        )

    async def abort(self, game: str, reason: str, *, key: str | None = None) -> Accepted:
        return await self._write(
            game,
            _command(None, key),
            lambda table: procedure.aborting(table, reason),
            lambda _, record: isinstance(record.body, Aborted),
        )

    async def fork(self, parent: Log, at: int) -> Log:
        """Whoever serves others asks `check_released` first: a fork shares its parent's deal."""
        command, now = secrets.token_hex(16), self.now()
        point = digest(parent.lines[parent.length_at(at) - 1])
        # Ids follow from the fork point, so that a fork which was cut off is found and completed.
        for attempt in count():
            id = digest(f"fork:{parent.id}:{point}:{attempt}".encode())[:12]
            last = await self.journal.last(f"game.{id}")
            if last is None or last.data in parent.lines:
                try:
                    return await self.put(parent.fork(at, id, now, command))
                except Conflict:
                    continue
        raise AssertionError("unreachable")

    async def put(self, log: Log) -> Log:
        """Stores a log that is known to be sound, or what is missing of it, and settles it."""
        shelf = self._shelf(log.id)
        async with shelf.lock:
            await self.store.put(shelf, log)
            await self._settle(shelf)
            return self._file(shelf)

    async def released(self, log: Log) -> bool:
        """Whether the deal is public: this game, its ancestors and its mirrors have all ended."""
        logs, seen = [log], {log.id}
        while logs:
            log = logs.pop()
            if log.table.status != "finished":
                return False
            mirrors = log.table.created.mirrors
            parents = [r.body.parent for r in log.records if isinstance(r.body, Forked)]
            for id in {*mirrors, *parents} - seen:
                seen.add(id)
                try:
                    logs.append(await self.load(id))
                except NotFound:
                    # A mirror may be still to come. A parent that is not here is not played here.
                    if id in mirrors:
                        return False
        return True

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

    async def _write(
        self,
        game: str,
        command: str,
        propose: Callable[[Table], Act],
        is_repeat: Callable[[Log, Record], bool],
    ) -> Accepted:
        shelf = self._shelf(game)
        async with shelf.lock:
            # The guard refuses a write from a stale cache, so only a refusal needs a fresh look.
            fresh = not shelf.whole
            while True:
                if fresh:
                    await self.store.read_on(shelf)
                log = self._file(shelf)
                if repeated := await self._repeat(shelf, command, is_repeat):
                    return repeated
                now = max(self.now(), log.table.time)
                try:
                    if procedure.owed(log.table, now):
                        await self._settle(shelf)
                        continue
                    record = log.draft(propose(log.table), now, command)
                    line = encode(record)
                    receipt = self.key.receipt(game, record.seq, digest(line))
                    await self.store.append(shelf, record, line, receipt)
                    break
                except Overtaken:
                    pass
                except (Conflict, Forbidden, IllegalMove):
                    if fresh:
                        raise
                fresh = True
            accepted = Accepted(record, log.table.moves, receipt)
            try:
                await self._settle(shelf)
            except Unreachable as error:
                # The record is stored, so its answer stands. The next caller settles the rest.
                logger.warning("not settled", game=game, code=error.code)
            self._file(shelf)
            return accepted

    async def _repeat(
        self, shelf: Shelf, command: str, is_repeat: Callable[[Log, Record], bool]
    ) -> Accepted | None:
        log = shelf.log
        for record in log.records:
            if record.command == command and record.game == shelf.id:
                if not is_repeat(log, record):
                    raise Conflict("key-reused", "this key was already used for another request")
                receipt = await self.store.first_receipt(shelf, record.seq) or self.key.receipt(
                    shelf.id, record.seq, digest(log.lines[record.seq])
                )
                return Accepted(record, _moves_in(log.records[: record.seq + 1]), receipt)
        return None

    async def _settle(self, shelf: Shelf) -> None:
        while True:
            log = shelf.log
            now = max(self.now(), log.table.time)
            act = procedure.owed(log.table, now)
            if act is None:
                return
            record = log.draft(act, now, signer=self.key)
            try:
                await self.store.append(shelf, record, encode(record))
            except Overtaken:
                await self.store.read_on(shelf)

    def _shelf(self, game: str) -> Shelf:
        if not is_game_id(game):
            raise NotFound("no-such-game", f"there is no game {quoted(game)}")
        return self._running.get(game) or self._finished.get(game) or Shelf(game)

    def _file(self, shelf: Shelf) -> Log:
        """Keeps a game that exists in the cache. Finished games never push running ones out."""
        log = shelf.log
        cache, most = self._running, RUNNING_KEPT
        if log.table.sealed:
            cache.pop(shelf.id, None)
            cache, most = self._finished, FINISHED_KEPT
        cache[shelf.id] = shelf
        cache.move_to_end(shelf.id)
        if len(cache) > most:
            cache.popitem(last=False)
        return log


def _command(name: str | None, key: str | None) -> str:
    """Hashed, so that a caller's text never reaches the log and two seats' keys never meet."""
    if key is None:
        return secrets.token_hex(16)
    return digest(f"{name or ''}\n{key}".encode(errors="replace"))[:32]


def _check_position(table: Table, at: int) -> None:
    if at != table.moves:
        raise Conflict(
            "stale",
            f"the game is at move {table.moves}, not {at}"
            + (": someone else moved first" if at < table.moves else ""),
        )


def _moves_in(records: Sequence[Record]) -> int:
    return sum(isinstance(record.body, Moved) for record in records)


def _is_move(log: Log, record: Record, move: Move, at: int | None) -> bool:
    before = log.prefix(record.seq).table
    return (
        isinstance(record.body, Moved)
        and before.state is not None
        and at in (None, before.moves)
        and str(spelled_out(before.state, move)) == record.body.move
    )
