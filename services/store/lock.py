"""A lock for work that needs NATS."""

import asyncio

from littletown.events.errors import Unreachable


class FailFastLock:
    """When its holder finds NATS down, all who wait fail at once, and not after a time-out each."""

    __slots__ = ("_cause", "_failures", "_lock")

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._failures = 0
        self._cause = ""

    def locked(self) -> bool:
        return self._lock.locked()

    async def __aenter__(self) -> None:
        before = self._failures
        await self._lock.acquire()
        if self._failures != before:
            self._lock.release()
            raise Unreachable("nats-down", self._cause)

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Unreachable) and error.code in ("nats-down", "outcome-unknown"):
            self._failures += 1
            self._cause = error.message if error.code == "nats-down" else "NATS doesn't answer"
        self._lock.release()
