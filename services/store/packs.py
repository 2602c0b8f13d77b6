"""Packs on the journal, each stored once under its hash."""

from cachetools import LRUCache

from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.layers import BUILT_IN, builtin_pack, default_pack
from littletown.aggregate.packs.model import Pack
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, quoted
from littletown.events.records import Variant
from littletown.services.store.broker import Entry, Journal, LostRecords, Overtaken

PACKS_KEPT = 32


class PackStore:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._stored = LRUCache[str, Pack](PACKS_KEPT)
        self._epoch = journal.losses.epoch

    async def get(self, hash: str) -> Pack:
        if self._is_cached(hash):
            return self._stored[hash]
        known = len(hash) == 64 and not hash.strip("0123456789abcdef")
        entry = await self._journal.first(f"pack.{hash}") if known else None
        if entry is None:
            raise NotFound("no-such-pack", f"there is no pack {quoted(hash, 64)}")
        if digest(entry.data) != hash and not (entry := await self._sound_copy(hash)):
            raise DamagedLog("wrong-pack", f"the stored pack {hash} does not match its hash")
        return self._stored.setdefault(hash, stored_pack(entry.data))

    async def named(self, name: str | None, variant: Variant) -> Pack:
        """A built-in pack, a stored one by its hash, or else the variant's own. Never a file."""
        if name is None:
            return default_pack(variant)
        if name in BUILT_IN:
            return builtin_pack(name)
        try:
            return await self.get(name)
        except NotFound:
            raise InvalidInput(
                "no-such-pack",
                f"{quoted(name, 64)} is neither a built-in pack nor a stored one's hash",
            ) from None

    async def put(self, pack: Pack) -> None:
        """A pack that the store has lost is stored again, since its hash proves it the same."""
        await self._journal.losses.survey()
        if not self._is_cached(pack.hash):
            subject = f"pack.{pack.hash}"
            try:
                await self._journal.append(subject, pack.canonical, after=0)
            except (Overtaken, LostRecords):
                if not await self._sound_copy(pack.hash):
                    await self._journal.append_unguarded(subject, pack.canonical)
            self._stored[pack.hash] = pack

    def _is_cached(self, hash: str) -> bool:
        if self._epoch != self._journal.losses.epoch:
            self._epoch = self._journal.losses.epoch
            self._stored.clear()
        return hash in self._stored

    async def _sound_copy(self, hash: str) -> Entry | None:
        entries = await self._journal.surviving(f"pack.{hash}")
        return next((entry for entry in entries if digest(entry.data) == hash), None)
