"""One game on the journal: a subject for the game, and a message for each record."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

import msgspec
from nats import errors

from littletown.aggregate.game.log import Log
from littletown.events.canonical import decode, digest
from littletown.events.errors import Conflict, DamagedLog, NotFound, Unreachable
from littletown.events.records import Created, Receipt, Record, Sealed
from littletown.projections.feed import event
from littletown.services.store.broker import Entry, Journal, LostRecords, Overtaken
from littletown.services.store.broker.losses import lost
from littletown.services.store.chain import Chain, PendingRecord
from littletown.services.store.packs import PackStore

LENGTH = "Littletown-Length"
"""On a game's first message: the game can't be found until it has this many records."""
WHOLE = "Littletown-Whole"
"""On the message that completes such a game."""
IMPORTED = "Littletown-Imported"
"""On a game's first message: it came from a file, so its players' ids mean nobody here."""
RECEIPT = "Littletown-Receipt"
"""The key and signature of a record's receipt, so that any referee repeats the first answer."""
PUBLIC = "littletown.public."
"""Followed by a game's id, the subject of its events. It is no part of the stream."""

# What a game takes in memory besides its lines, each of which it holds as bytes and decoded.
_GAME_BYTES = 7000
_RECORD_BYTES = 620

_encode_event = msgspec.json.Encoder().encode


class GameChain(Chain[Record]):
    """It publishes no event of a game that `is_hidden`, and without that test none at all."""

    def __init__(
        self,
        journal: Journal,
        packs: PackStore,
        id: str,
        is_hidden: Callable[[Log], Awaitable[bool]] | None = None,
    ) -> None:
        self.id = id
        self._is_hidden = is_hidden
        self._packs = packs
        super().__init__(journal, f"game.{id}")

    def clear(self) -> None:
        super().clear()
        self.found: Log | None = None
        """The records so far, even of a game that is not yet whole."""
        self.first: Entry | None = None
        self.commands: dict[str, Record] = {}
        self.whole = False
        self.imported = False
        self.public = False
        """True once the game is known never to be hidden again."""
        self.size_bytes = _GAME_BYTES
        """An estimate of its memory, which `benchmarks/cache.py` holds against the real one."""
        self._length = 1

    @property
    def sealed(self) -> bool:
        return self.found is not None and self.found.table.sealed is not None and not self.stale

    @property
    def log(self) -> Log:
        if self.found is None or not self.whole:
            raise NotFound("no-such-game", f"there is no game {self.id}")
        return self.found

    def decode(self, line: bytes) -> Record:
        return decode(line)

    async def start(self, record: Record, entry: Entry) -> None:
        if not isinstance(record.body, Created):
            raise DamagedLog("no-start", "the log does not start with its first record")
        try:
            pack = await self._packs.get(record.body.pack)
        except (DamagedLog, NotFound) as error:
            if error.code not in ("lost-records", "wrong-pack", "no-such-pack"):
                raise
            raise lost(self.subject, f"its pack {record.body.pack} is gone") from None
        self.found, self.first = Log(pack, record, entry.data), entry
        self.size_bytes += 2 * len(entry.data)
        self._length = int(entry.headers.get(LENGTH, 1))
        self.whole, self.imported = self._length <= 1, IMPORTED in entry.headers

    def fold(self, record: Record, line: bytes) -> None:
        assert self.found
        self.found.append(record, line)
        self.size_bytes += _RECORD_BYTES + 2 * len(line)
        self.whole = record.seq + 1 >= self._length
        if record.command and record.game == self.id:
            self.commands.setdefault(record.command, record)

    async def read_on(self) -> None:
        try:
            await super().read_on()
        except LostRecords:
            raise
        except (DamagedLog, NotFound) as error:
            error.message = f"game {self.id}: {error.message}"
            raise

    async def stored(self) -> None:
        """Publishes the newest record's public event. Only its writer does, so it goes out once."""
        if not (self.whole and (log := self.found)):
            return
        try:
            if self.public or (self._is_hidden and not await self._is_hidden(log)):
                told = _encode_event(event(log.records[-1], log.table))
                await self.journal.connection.publish(PUBLIC + self.id, told)
        except (errors.Error, Unreachable):
            # The record is stored. A listener sees a gap in the numbers, and asks what it missed.
            return

    async def put(self, log: Log, *, at_once: bool, imported: bool) -> None:
        """Stores those of `log`'s records that are missing, or raises `Conflict` where they differ.

        With `at_once`, the game can't be found until all of them are there.
        """

        checked = 0

        def missing() -> PendingRecord[Record] | None:
            nonlocal checked
            assert self.found
            stored = self.found.records
            _check_same(stored[checked:], log.records[checked : len(stored)], log.id)
            seq = checked = len(stored)
            if seq >= len(log.lines):
                return None
            headers = {WHOLE: "yes"} if seq + 1 == self._length else None
            return PendingRecord(log.records[seq], log.lines[seq], headers)

        await self.read_on()
        if self.found is None:
            with suppress(Overtaken):
                headers = {LENGTH: str(len(log.lines))} if at_once else {}
                headers |= {IMPORTED: "yes"} if imported else {}
                line = log.lines[0]
                sequence = await self.journal.append(
                    self.subject, line, after=self.sequence, headers=headers
                )
                await self.take(Entry(self.subject, sequence, line, headers))
                if not at_once:
                    await self.stored()
            if self.found is None:
                await self.read_on()
        await self.extend(missing, fresh=True)
        if not self.whole:
            raise Conflict(
                "cut-off-import",
                f"a longer log of game {self.id} was cut off while it was imported; "
                "import that one again",
            )

    async def first_receipt(self, seq: int) -> Receipt | None:
        entry = await self.journal.at(self.sequences[seq])
        if entry is None or RECEIPT not in entry.headers:
            return None
        return Receipt(self.id, seq, digest(entry.data), *entry.headers[RECEIPT].split())


def with_receipt(record: Record, line: bytes, receipt: Receipt) -> PendingRecord[Record]:
    return PendingRecord(record, line, {RECEIPT: f"{receipt.key} {receipt.signature}"})


def signer_of(entry: Entry) -> str | None:
    """The key that signed the receipt for a stored record, if one was given."""
    return entry.headers[RECEIPT].split()[0] if RECEIPT in entry.headers else None


def milestone(entry: Entry) -> Literal["dealt", "sealed", "other"] | None:
    """What kind of record a game's message holds, or None for a move after which play goes on.

    Every referee asks this of every message, so it looks at the bytes and decodes nothing.
    """
    line = entry.data
    # Only the first record has users' own keys, in its metadata, and they could pass for a kind.
    if line.endswith(b'"seq":0,', 0, line.rfind(b'"time":')):
        return "other"
    if b'"kind":"moved"' in line:
        return "other" if WHOLE in entry.headers or b'"fact":"ended"' in line else None
    if b'"kind":"sealed"' in line:
        return "sealed"
    return "dealt" if b'"kind":"dealt"' in line else "other"


def _check_same(stored: list[Record], given: list[Record], id: str) -> None:
    for old, new in zip(stored, given, strict=False):
        # Two seals on the same records can differ only in who signed.
        if old != new and not (isinstance(old.body, Sealed) and isinstance(new.body, Sealed)):
            raise Conflict(
                "different-game",
                f"the store has a game {id} that differs from this one at record {old.seq}",
            )
