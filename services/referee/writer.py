"""Adding to a game exactly once, however many referees race and however often a caller retries."""

import secrets
from collections.abc import Callable

import structlog
from msgspec import Struct

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import Act
from littletown.aggregate.game.table import Table
from littletown.events.canonical import digest, encode
from littletown.events.errors import Conflict, Forbidden, IllegalMove, Unreachable
from littletown.events.records import Moved, Receipt, Record
from littletown.services.audit.keys import Key
from littletown.services.store.broker import Overtaken
from littletown.services.store.game_cache import CachedGame
from littletown.services.store.games import GameStore

Propose = Callable[[Table], Act]
IsRepeat = Callable[[Log, Record], bool]

logger = structlog.get_logger()


class Accepted(Struct, frozen=True):
    """`move` is how many moves there were once `record` was written."""

    record: Record
    move: int
    receipt: Receipt


def command_id(name: str | None, key: str | None) -> str:
    """Hashed, so that a caller's text never reaches the log and two seats' keys never meet."""
    if key is None:
        return secrets.token_hex(16)
    return digest(f"{name or ''}\n{key}".encode(errors="surrogatepass"))[:32]


class Writer:
    """Whoever calls it holds the shelf's lock."""

    def __init__(self, store: GameStore, key: Key, now: Callable[[], int]) -> None:
        self._store = store
        self._key = key
        self._now = now

    async def write(
        self, shelf: CachedGame, command: str, propose: Propose, is_repeat: IsRepeat
    ) -> Accepted:
        # The guard refuses a write from a stale cache, so only a refusal needs a fresh look.
        fresh = not shelf.whole
        while True:
            if fresh:
                await self._store.read_on(shelf)
            log = shelf.log
            if earlier := shelf.commands.get(command):
                accepted = await self._repeat(shelf, earlier, is_repeat)
                break
            now = max(self._now(), log.table.time)
            try:
                if act := procedure.owed(log.table, now):
                    await self._write_owed(shelf, act, now)
                    continue
                record = log.draft(propose(log.table), now, command)
                line = encode(record)
                receipt = self._key.receipt(shelf.id, record.seq, digest(line))
                await self._store.append(shelf, record, line, receipt)
                accepted = Accepted(record, log.table.moves, receipt)
                break
            except Overtaken:
                pass
            except (Conflict, Forbidden, IllegalMove):
                if fresh:
                    raise
            fresh = True
        try:
            await self.settle(shelf)
        except Unreachable as error:
            # The record is stored, so its answer stands. The next caller settles the rest.
            logger.warning("not settled", game=shelf.id, code=error.code)
        return accepted

    async def settle(self, shelf: CachedGame) -> None:
        while True:
            table = shelf.log.table
            now = max(self._now(), table.time)
            act = procedure.owed(table, now)
            if act is None:
                return
            try:
                await self._write_owed(shelf, act, now)
            except Overtaken:
                await self._store.read_on(shelf)

    async def _write_owed(self, shelf: CachedGame, act: Act, now: int) -> None:
        record = shelf.log.draft(act, now, signer=self._key)
        await self._store.append(shelf, record, encode(record))

    async def _repeat(self, shelf: CachedGame, record: Record, is_repeat: IsRepeat) -> Accepted:
        log = shelf.log
        if not is_repeat(log, record):
            raise Conflict("key-reused", "this key was already used for another request")
        receipt = await self._store.first_receipt(shelf, record.seq) or self._key.receipt(
            shelf.id, record.seq, digest(log.lines[record.seq])
        )
        moves = sum(isinstance(each.body, Moved) for each in log.records[: record.seq + 1])
        return Accepted(record, moves, receipt)
