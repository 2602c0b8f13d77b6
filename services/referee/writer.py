"""Adding to a game exactly once, however many referees race and however often a caller retries."""

import os
from collections.abc import Callable

from msgspec import Struct

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.events.canonical import digest, encode
from littletown.events.records import Moved, Receipt, Record, Signature
from littletown.services.audit.keys import Key, check_act
from littletown.services.referee.retries import key_reused
from littletown.services.referee.spelling import check_spelling
from littletown.services.store.chain import Draft
from littletown.services.store.game_chain import with_receipt
from littletown.services.store.games import GameStore

Propose = Callable[[Table], Act]
IsRepeat = Callable[[Log, Record], bool]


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


class Writer:
    def __init__(self, store: GameStore, key: Key, now: Callable[[], int]) -> None:
        self.now = now
        self._store = store
        self._key = key

    def owed(self, log: Log) -> Draft[Record] | None:
        """The next record that the referee owes: a deal, time-out, default move or seal."""
        now = max(self.now(), log.table.time)
        act = procedure.owed(log.table, now)
        return self._own_draft(log, act, now) if act else None

    def _own_draft(self, log: Log, act: Act, now: int) -> Draft[Record]:
        record = log.draft(act, now, signer=self._key)
        return Draft(record, encode(record))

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

        # In quotes, or Python would work out this generic type again for every move.
        def next_draft(log: Log) -> "Draft[Record]":
            nonlocal proposed
            table = log.table
            now = max(self.now(), table.time)
            if owed := procedure.owed(table, now):
                return self._own_draft(log, owed, now)
            act, signed = propose(table), None
            if signature or table.keys:
                signed = check_act(table, act, signature, new_key=new_key, sent=sent)
            record = log.draft(act, now, command, signature=signed)
            line = encode(record)
            receipt = self._key.receipt(game, record.seq, digest(line))
            proposed = Accepted(record, table.moves + isinstance(record.body, Moved), receipt)
            return with_receipt(record, line, receipt)

        log, record = await self._store.write(game, command, next_draft, self.owed)
        if proposed and proposed.record is record:
            return proposed
        if not is_repeat(log, record):
            raise key_reused()
        receipt = await self._store.first_receipt(game, record.seq) or self._key.receipt(
            game, record.seq, digest(log.lines[record.seq])
        )
        moves = sum(isinstance(each.body, Moved) for each in log.records[: record.seq + 1])
        return Accepted(record, moves, receipt)
