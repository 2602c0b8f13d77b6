"""The id of a fork that has no tokens or bots stored ahead of it."""

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.services.store.broker import Journal


class ForkIds:
    """Ids follow from the fork point, so that a fork which was cut off is found and completed.

    They follow from the `store` too, so that one store can import another's forks.
    """

    def __init__(self, journal: Journal, store: str, parent: Log, at: int) -> None:
        self._journal = journal
        self._store = store
        self._parent = parent
        self._point = digest(parent.lines[parent.length_at(at) - 1])
        self._taken = -1

    async def next(self) -> str:
        """The first id that no finished fork has, and that was not given before."""
        # Ids are used in order, so a search by halves finds it however many forks there are.
        step = 1
        while await self._is_taken(self._taken + step):
            self._taken += step
            step *= 2
        while step := step // 2:
            if await self._is_taken(self._taken + step):
                self._taken += step
        self._taken += 1
        return self._id(self._taken)

    def _id(self, number: int) -> str:
        return digest(f"fork:{self._store}:{self._parent.id}:{self._point}:{number}".encode())[:12]

    async def _is_taken(self, number: int) -> bool:
        last = await self._journal.last(f"game.{self._id(number)}")
        return last is not None and last.data not in self._parent.lines
