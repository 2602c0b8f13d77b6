"""Games that share a deal: where a fork goes, and when their common secrets may be told."""

from collections.abc import Awaitable, Callable

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.events.errors import DamagedLog, NotFound
from littletown.events.records import Forked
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


async def is_released(log: Log, load: Callable[[str], Awaitable[Log]]) -> bool:
    logs, seen = [log], {log.id}
    while logs:
        log = logs.pop()
        if log.table.status != "finished":
            return False
        mirrors = log.table.created.mirrors
        parents = [r.body.parent for r in log.records if isinstance(r.body, Forked)]
        for id in {*mirrors, *parents} - seen:
            seen.add(id)
            try:
                logs.append(await load(id))
            except NotFound:
                # A mirror may be still to come. A parent that is not here is not played here.
                if id in mirrors:
                    return False
            except DamagedLog:
                return False
    return True
