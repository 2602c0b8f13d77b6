"""Adding to a game exactly once, however many referees race and however often a caller retries."""

import os
from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.events.canonical import digest, encode
from littletown.events.errors import Unreachable
from littletown.events.records import Moved, Receipt, Record, Signature
from littletown.services.audit.keys import Key, check_act
from littletown.services.referee.lockouts import any_lost, token_subjects
from littletown.services.referee.outages import had_time_left, owed_since, running_deadline
from littletown.services.referee.retries import key_reused
from littletown.services.referee.spelling import check_spelling
from littletown.services.referee.timekeeper import SILENCE_MS, Timekeeper
from littletown.services.store.chain import PendingRecord
from littletown.services.store.game_chain import with_receipt
from littletown.services.store.games import GameStore

Propose = Callable[[Table], Act]
IsRepeat = Callable[[Log, Record], bool]
Lockouts = dict[str, bool]
"""Whether lost tokens keep the player from moving, by the hash of the game's last record."""
T = TypeVar("T")

_NO_TIME = -1
"""As the time for `procedure.owed`, it gives only what no deadline made due."""


class Accepted(Struct, frozen=True):
    """`move` is how many moves there were once `record` was written."""

    record: Record
    move: int
    receipt: Receipt


def command_id(name: str | None, key: str | None) -> str:
    """A hash of the idempotency key: its text stays out of the log, and each seat has its own."""
    if key is None:
        return os.urandom(16).hex()
    return digest(f"{name or ''}\n{key}".encode(errors="surrogatepass"))[:32]


class _StaleTime(Exception):
    """The timekeeper must refresh before a record is drafted after one of this time."""

    def __init__(self, game: str, recorded: int) -> None:
        self.game = game
        self.recorded = recorded


class _UnreadTokens(Exception):
    """These subjects must be read before a record is drafted after the one with this hash."""

    def __init__(self, head: str, subjects: list[str]) -> None:
        self.head = head
        self.subjects = subjects


class Writer:
    """`timekeeper` is None where the caller gave the time, and then no outage is given back."""

    def __init__(self, store: GameStore, key: Key, now: Callable[[], int] | None) -> None:
        keeper = Timekeeper(store.journal)
        self.now = now or keeper.now
        self.timekeeper = None if now else keeper
        self._store = store
        self._key = key

    async def settle(self, game: str) -> Log:
        lockouts: Lockouts = {}
        try:
            return await self._timed(
                lambda: self._store.extend(game, lambda log: self._next_owed(log, lockouts)),
                lockouts,
            )
        except Unreachable as error:
            if error.code not in ("store-full", "lost-records") or not self.timekeeper:
                raise
            # No clock runs out while the store takes no write, and the game can still be read.
            return await self._store.extend(game, self._next_sure)

    def owed(self, log: Log) -> PendingRecord[Record] | None:
        """The next record that the referee owes, unless it would have to ask NATS first."""
        try:
            return self._next_owed(log, {})
        except (_StaleTime, _UnreadTokens):
            return self._next_sure(log)

    def _next_owed(self, log: Log, lockouts: Lockouts) -> PendingRecord[Record] | None:
        now = max(self.now(), log.table.time)
        act = self._owed(log, now, lockouts)
        return self._own_draft(log, act, now) if act else None

    def _next_sure(self, log: Log) -> PendingRecord[Record] | None:
        """What is owed whatever the time. That includes the time-out of someone who had none."""
        table = log.table
        act = procedure.owed(table, table.turn_began)
        return self._own_draft(log, act, max(self.now(), table.time)) if act else None

    def _owed(self, log: Log, now: int, lockouts: Lockouts, asked: int | None = None) -> Act | None:
        """A deal, outage, time-out, default move or seal. `asked` is when a caller asked to act."""
        table, keeper = log.table, self.timekeeper
        if not keeper or not _is_timed(table):
            return procedure.owed(table, now)
        if keeper.is_stale(table, now):
            raise _StaleTime(table.game, table.time)
        spans = keeper.spans(table.game)
        silent = keeper.silent_since(log)
        if silent is None or not had_time_left(table, silent):
            silent = table.time if self._is_locked_out(table, now, lockouts) else None
        if silent is not None:
            # The outage goes on, so a command gives it back only when it has something to write.
            if asked is None:
                return procedure.owed(table, _NO_TIME)
            if now - max(silent, table.turn_began) > SILENCE_MS or not had_time_left(table, now):
                spans += ((silent, asked),)
        if (since := owed_since(table, spans)) is not None:
            return procedure.owed(table, _NO_TIME) or procedure.giving_back(table, since, now)
        return procedure.owed(table, now)

    def _is_locked_out(self, table: Table, now: int, lockouts: Lockouts) -> bool:
        """Tokens are read only before a time-out, or where they are known to be held."""
        held, deadline = self._store.journal.losses.held, running_deadline(table)
        if deadline is None or (now < deadline and not held):
            return False
        subjects = token_subjects(table)
        if not had_time_left(table, table.time) or (
            now < deadline and held.keys().isdisjoint(subjects)
        ):
            return False
        if table.head not in lockouts:
            raise _UnreadTokens(table.head, subjects)
        return lockouts[table.head]

    async def _timed(self, work: Callable[[], Awaitable[T]], lockouts: Lockouts) -> T:
        """The time and the tokens are read between tries, where no game's lock is held."""
        while True:
            try:
                return await work()
            except _StaleTime as stale:
                if self.timekeeper:
                    await self.timekeeper.refresh(stale.recorded)
                    await self.timekeeper.locate(stale.game)
            except _UnreadTokens as unread:
                lockouts[unread.head] = await any_lost(self._store.journal, unread.subjects)

    def _own_draft(self, log: Log, act: Act, now: int) -> PendingRecord[Record]:
        record = log.draft(act, now, signer=self._key)
        return PendingRecord(record, encode(record))

    async def write(
        self,
        game: str,
        command: str,
        propose: Propose,
        is_repeat: IsRepeat,
        signature: Signature | None = None,
        new_key: bool = False,
        sent: str | None = None,
    ) -> Accepted:
        """The last three are as in `check_act`."""
        if signature:
            check_spelling(signature.key, signature.value)
        proposed: Accepted | None = None
        asked = self.now()
        lockouts: Lockouts = {}

        # In quotes, or Python would work out this generic type again for every move.
        def next_draft(log: Log) -> "PendingRecord[Record]":
            nonlocal proposed
            table = log.table
            now = max(self.now(), table.time)
            if owed := self._owed(log, now, lockouts, asked):
                return self._own_draft(log, owed, now)
            act, signed = propose(table), None
            if signature or table.keys:
                signed = check_act(table, act, signature, new_key=new_key, sent=sent)
            record = log.draft(act, now, command, signature=signed)
            line = encode(record)
            receipt = self._key.receipt(game, record.seq, digest(line))
            proposed = Accepted(record, table.moves + isinstance(record.body, Moved), receipt)
            return with_receipt(record, line, receipt)

        log, record = await self._timed(
            lambda: self._store.write(game, command, next_draft, self.owed), lockouts
        )
        if proposed and proposed.record is record:
            return proposed
        if not is_repeat(log, record):
            raise key_reused()
        receipt = await self._store.first_receipt(game, record.seq) or self._key.receipt(
            game, record.seq, digest(log.lines[record.seq])
        )
        moves = sum(isinstance(each.body, Moved) for each in log.records[: record.seq + 1])
        return Accepted(record, moves, receipt)


def _is_timed(table: Table) -> bool:
    timed = table.clock or (table.state is None and table.check_in_left is not None)
    return bool(timed) and table.status != "finished"
