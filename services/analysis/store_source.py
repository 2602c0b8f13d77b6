"""The store as a source of logs."""

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.services.store.broker import Journal
from littletown.services.store.games import GameStore


class StoreSource:
    """An item is a game's id, and its stamp is how many messages its subject has."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._store = GameStore(journal)

    async def anchor(self, known: str) -> tuple[bool, str]:
        """The newest message. A store that was made anew or restored no longer has it there."""
        holds = not known or known == await self._mark(int(known.split()[0]))
        return holds, await self._mark(await self._journal.end())

    async def _mark(self, sequence: int) -> str:
        entry = await self._journal.at(sequence)
        return f"{sequence} {digest(entry.data)}" if entry else ""

    async def stamps(self) -> dict[str, str]:
        counts = await self._journal.subjects("game.*")
        return {subject.removeprefix("game."): str(count) for subject, count in counts.items()}

    def split(self, item: str) -> list[str]:
        return [item]

    async def read(self, item: str) -> Log | None:
        log, whole = await self._store.read(item)
        return log if whole else None

    def is_cacheable(self, item: str) -> bool:
        return True

    def file(self, item: str) -> None:
        return None

    def label(self, item: str) -> str:
        return f"game {item}"
