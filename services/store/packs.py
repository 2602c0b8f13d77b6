"""Packs on the journal, each stored once under its hash."""

from contextlib import suppress

from cachetools import LRUCache

from littletown.aggregate.packs.checks import stored_pack
from littletown.aggregate.packs.layers import BUILT_IN, builtin_pack, default_pack
from littletown.aggregate.packs.model import Pack
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog, InvalidInput, NotFound, quoted
from littletown.events.records import Variant
from littletown.services.store.broker import Journal, Overtaken

PACKS_KEPT = 32


class PackStore:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._stored = LRUCache[str, Pack](PACKS_KEPT)

    async def get(self, hash: str) -> Pack:
        if hash in self._stored:
            return self._stored[hash]
        known = len(hash) == 64 and not hash.strip("0123456789abcdef")
        entry = await self._journal.first(f"pack.{hash}") if known else None
        if entry is None:
            raise NotFound("no-such-pack", f"there is no pack {quoted(hash, 64)}")
        if digest(entry.data) != hash:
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
        if pack.hash not in self._stored:
            with suppress(Overtaken):
                await self._journal.append(f"pack.{pack.hash}", pack.canonical, after=0)
            self._stored[pack.hash] = pack
