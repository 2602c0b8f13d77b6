"""Games and packs in the journal: one subject for each, and one message for each record."""

from contextlib import suppress

import msgspec
import structlog
from nats import errors

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.model import Pack
from littletown.events.canonical import decode, digest, encode
from littletown.events.errors import (
    Conflict,
    DamagedLog,
    InvalidInput,
    LittleTownError,
    NotFound,
    did_you_mean,
    quoted,
)
from littletown.events.records import Created, Receipt, Record, Sealed, is_game_id
from littletown.projections.feed import event
from littletown.services.store.broker import Entry, Journal, Overtaken
from littletown.services.store.game_cache import CachedGame

LENGTH = "Littletown-Length"
"""On a game's first message: it is no game until it has this many records."""
WHOLE = "Littletown-Whole"
"""On the message with which such a game comes to have them."""
RECEIPT = "Littletown-Receipt"
"""The key and signature of a record's receipt, so that any referee repeats the first answer."""
PUBLIC = "littletown.public."
"""Followed by a game's id, the subject of its events. It is no part of the stream."""
PACKS_KEPT = 32

logger = structlog.get_logger()


class GameStore:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._packs: dict[str, Pack] = {}

    async def pack(self, hash: str) -> Pack:
        if hash in self._packs:
            return self._packs[hash]
        known = len(hash) == 64 and not hash.strip("0123456789abcdef")
        entry = await self.journal.first(f"pack.{hash}") if known else None
        if entry is None:
            raise NotFound("no-such-pack", f"there is no pack {quoted(hash, 64)}")
        if digest(entry.data) != hash:
            raise DamagedLog("wrong-pack", f"the stored pack {hash} does not match its hash")
        # After a restart many games ask at once, and checking a pack is slow.
        return self._packs.get(hash) or self._keep(stored_pack(entry.data))

    async def put_pack(self, pack: Pack) -> None:
        if pack.hash not in self._packs:
            with suppress(Overtaken):
                await self.journal.append(f"pack.{pack.hash}", pack.canonical, after=0)
            self._keep(pack)

    def _keep(self, pack: Pack) -> Pack:
        if len(self._packs) >= PACKS_KEPT:
            del self._packs[next(iter(self._packs))]
        return self._packs.setdefault(pack.hash, pack)

    async def find(self, prefix: str) -> str:
        """The id of the one game that starts with `prefix`."""
        wanted = prefix.strip().lower()
        if is_game_id(wanted) and await self.journal.last(f"game.{wanted}"):
            return wanted
        counts = await self.journal.subjects("game.*")
        ids = [subject.removeprefix("game.") for subject in counts]
        matches = [id for id in ids if wanted and id.startswith(wanted)]
        if len(matches) < 10:
            matches = [id for id in matches if await self._has_length(id, counts[f"game.{id}"])]
        if len(matches) > 1:
            some = ", ".join(sorted(matches)[:5])
            raise InvalidInput(
                "ambiguous-game",
                f"{len(matches)} games start with {quoted(prefix)}, such as {some}",
            )
        if not matches:
            starts = {id[: max(len(wanted), 4)]: id for id in ids if not id.startswith(wanted)}
            near = did_you_mean(wanted, starts, cutoff=0.6)
            hint = next((f"; did you mean {id}?" for s, id in starts.items() if s in near), "")
            raise NotFound("no-such-game", f"there is no game or file {quoted(prefix)}{hint}")
        return matches[0]

    async def _has_length(self, id: str, count: int) -> bool:
        first = await self.journal.first(f"game.{id}")
        return first is not None and count >= int(first.headers.get(LENGTH, 1))

    async def read_on(self, shelf: CachedGame) -> None:
        """Reads whatever was written since the last time."""
        for entry in await self.journal.read(shelf.subject, after=shelf.sequence):
            await self.take(shelf, entry)

    async def take(self, shelf: CachedGame, entry: Entry) -> Record | None:
        """Adds the subject's next message to the shelf. It gives None for a stray."""
        try:
            record, log = decode(entry.data), shelf.found
            if log is None:
                if not isinstance(record.body, Created):
                    raise DamagedLog("no-start", "the log does not start with its first record")
                shelf.found = Log(await self.pack(record.body.pack), record, entry.data)
                shelf.length = int(entry.headers.get(LENGTH, 1))
            elif record.prev != log.table.head and _is_stray(shelf, log, record):
                logger.warning("stray record skipped", game=shelf.id, sequence=entry.sequence)
                shelf.strays.add(digest(entry.data))
                shelf.sequence = entry.sequence
                return None
            else:
                log.append(record, entry.data)
        except LittleTownError as error:
            if isinstance(error, DamagedLog):
                shelf.clear()
            error.message = f"game {shelf.id}: {error.message}"
            raise
        shelf.note(record, entry.sequence)
        return record

    async def append(
        self, shelf: CachedGame, record: Record, line: bytes, receipt: Receipt | None = None
    ) -> None:
        """Raises `Overtaken` unless the shelf is up to date."""
        headers = {RECEIPT: f"{receipt.key} {receipt.signature}"} if receipt else {}
        if record.seq + 1 == shelf.length:
            headers[WHOLE] = "yes"
        sequence = await self.journal.append(
            shelf.subject, line, after=shelf.sequence, headers=headers
        )
        assert shelf.found
        shelf.found.append(record, line)
        shelf.note(record, sequence)
        if shelf.whole:
            await self._announce(shelf.found)

    async def _announce(self, log: Log) -> None:
        """Only a record's writer tells of it, so that it is told once however many referees run."""
        told = msgspec.json.encode(event(log.records[-1], log.table))
        # The record is stored. A listener sees a gap in the numbers, and asks for what it missed.
        with suppress(errors.Error):
            await self.journal.connection.publish(PUBLIC + log.id, told)

    async def first_receipt(self, shelf: CachedGame, seq: int) -> Receipt | None:
        entry = await self.journal.at(shelf.sequences[seq])
        if entry is None or RECEIPT not in entry.headers:
            return None
        return Receipt(shelf.id, seq, digest(entry.data), *entry.headers[RECEIPT].split())

    async def put(self, shelf: CachedGame, log: Log, *, hidden: bool = True) -> None:
        """Stores those of `log`'s records that are missing, or raises `Conflict` where they differ.

        While `hidden`, a new game is not a game until all of them are there.
        """
        await self.put_pack(log.pack)
        while True:
            await self.read_on(shelf)
            try:
                if shelf.found is None:
                    headers = {LENGTH: str(len(log.lines))} if hidden else {}
                    await self.journal.append(shelf.subject, log.lines[0], after=0, headers=headers)
                    if not hidden:
                        await self._announce(log.prefix(1))
                    continue
                _check_same(shelf.found, log)
                for record in log.records[len(shelf.found.lines) :]:
                    await self.append(shelf, record, encode(record))
            except Overtaken:
                continue
            if not shelf.whole:
                raise Conflict(
                    "cut-off-import",
                    f"a longer log of game {shelf.id} was cut off while it was imported; "
                    "import that one again",
                )
            return


def _is_stray(shelf: CachedGame, log: Log, record: Record) -> bool:
    """Whether it lost a race that a 2.9 cluster let both writers win, or follows one that did."""
    if record.seq > log.table.seq:
        return record.prev in shelf.strays
    return record.prev == log.records[record.seq].prev or record.prev in shelf.strays


def _check_same(stored: Log, given: Log) -> None:
    for old, new in zip(stored.records, given.records, strict=False):
        # Two seals on the same records can differ only in who signed.
        if old != new and not (isinstance(old.body, Sealed) and isinstance(new.body, Sealed)):
            raise Conflict(
                "different-game",
                f"the store has a game {given.id} that differs from this one at record {old.seq}",
            )


def is_milestone(line: bytes, whole: bool) -> bool:
    """Whether a stored message may begin a game or change its status. It is cheap to ask.

    `whole` is whether it has the header `WHOLE`.
    """
    return whole or line.find(b'"kind":"moved"') < 0 or line.find(b'"fact":"ended"') >= 0
