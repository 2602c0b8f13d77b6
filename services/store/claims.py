"""Ids that are reserved under a name before anything is stored under them.

Whoever repeats a request, or races it on another referee, finds the same id and finishes the work.
"""

import secrets
from contextlib import suppress

import msgspec

from littletown.events.canonical import UNREADABLE, digest, encode
from littletown.events.errors import DamagedLog
from littletown.services.store.broker import Journal, Overtaken
from littletown.services.store.chain import MENDED


class Claim(msgspec.Struct, frozen=True):
    """`request` is a hash of what was asked, and `replaces` the id of an expired claim, if any."""

    id: str
    request: str
    time: int
    replaces: str = ""

    def holds(self, now: int, lasts_ms: int | None) -> bool:
        return lasts_ms is None or now - self.time <= lasts_ms


class Claims:
    def __init__(self, journal: Journal, name: str) -> None:
        self._journal = journal
        self._subject = "claim." + digest(name.encode(errors="surrogatepass"))
        self._sequence = 0
        self._current: Claim | None = None

    async def current(self) -> Claim | None:
        for entry in await self._journal.read(self._subject, after=self._sequence):
            if entry.data.startswith(MENDED):
                self._sequence = entry.sequence
                continue
            try:
                claim = msgspec.json.decode(entry.data, type=Claim)
            except UNREADABLE:
                raise DamagedLog(
                    "bad-record", f"the stored message {entry.sequence} can't be read"
                ) from None
            # Otherwise it is a stray, which lost a race on a 2.9 cluster.
            if self._current is None or claim.replaces == self._current.id:
                self._current = claim
            self._sequence = entry.sequence
        return self._current

    async def reserve(self, request: str, now: int, *, lasts_ms: int | None = None) -> Claim:
        """The name's claim. It gets a new one if it has none, or one older than `lasts_ms`."""
        while True:
            old = await self.current()
            if old and old.holds(now, lasts_ms):
                return old
            new = Claim(secrets.token_hex(6), request, now, old.id if old else "")
            with suppress(Overtaken):
                await self._journal.append(self._subject, encode(new), after=self._sequence)
                return new
