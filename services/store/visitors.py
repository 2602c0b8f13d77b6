"""The storage that has been granted to visitors' games and forks, by all referees together."""

from littletown.aggregate.game.log import Log
from littletown.events.errors import Forbidden
from littletown.services.store.broker import Journal, Overtaken
from littletown.services.store.broker.marks import VISITORS
from littletown.services.store.lock import FailFastLock

PLAY_BYTES = 150_000
"""What is set aside for playing a game to its end, so that none is ever stopped for room."""


class VisitorStorage:
    """Each grant is a guarded write of the new total, so two referees can't give the same room."""

    def __init__(self, journal: Journal, most_mb: int) -> None:
        self._journal = journal
        self._most_mb = most_mb
        self._lock = FailFastLock()
        self.granted_bytes = 0
        """The total as it was last seen. Since nothing is deleted, it only grows."""

    async def grant(self, log: Log) -> None:
        """Sets room aside for a game that is about to be stored, or raises `Forbidden`."""
        wanted = sum(map(len, log.lines)) + PLAY_BYTES
        self._check(wanted)
        async with self._lock:
            refused_at = None
            while True:
                last = await self._read()
                self._check(wanted)
                total = self.granted_bytes + wanted
                try:
                    if last == refused_at:
                        # No rival has written, so the newest total is damaged, and can't be named.
                        await self._journal.append_unguarded(VISITORS, b"%d" % total)
                    else:
                        await self._journal.append(VISITORS, b"%d" % total, after=last)
                except Overtaken:
                    refused_at = last
                else:
                    self.granted_bytes = total
                    return

    async def _read(self) -> int:
        """Takes the newest total that can be read, and gives its sequence."""
        newest = await self._journal.newest(VISITORS)
        entries = [newest] if newest else await self._journal.surviving(VISITORS)
        totals = (int(entry.data) for entry in entries if entry.data.isdigit())
        self.granted_bytes = max([self.granted_bytes, *totals])
        return entries[-1].sequence if entries else 0

    def _check(self, wanted: int) -> None:
        if self.granted_bytes + wanted > self._most_mb * 1000**2:
            raise Forbidden(
                "visitor-storage-full",
                f"visitors' games and forks have used up the {self._most_mb:,} MB that this "
                "server gives them, so only its operator can start another; games under way go on",
            )
