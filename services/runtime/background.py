"""A server's heavy work, in a process of low priority. A thread would hold the interpreter lock."""

import asyncio
import os
from collections.abc import Callable, Hashable
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

from littletown.events.errors import Unreachable
from littletown.services.runtime.workers import open_workers

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

MOST_JOBS = 16
_NICENESS = 10


def busy() -> Unreachable:
    return Unreachable("busy", "the server is busy")


class Background:
    """Does jobs one at a time, in the order asked. Its process starts with the first one."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, asyncio.Future[Any]] = {}
        self._process = ExitStack()
        self._submit: Callable[[Callable[[], Any]], Any] | None = None

    async def run(
        self, key: Hashable, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """`work(*arguments)`, done once for all who ask for it with this `key` meanwhile.

        They are pickled later, so they must not change: pass a game's export, not its `Log`.
        Raises `busy` if `MOST_JOBS` are in hand.
        """
        key = (work, key)
        if key not in self._jobs:
            if len(self._jobs) >= MOST_JOBS:
                raise busy()
            self._jobs[key] = self._start(partial(work, *arguments))
            self._jobs[key].add_done_callback(partial(self._forget, key))
        try:
            result: Result = await asyncio.shield(self._jobs[key])
        except BrokenProcessPool:
            raise busy() from None
        return result

    def close(self) -> None:
        """Ends the process, even in the middle of a job."""
        self._submit = None
        with suppress(InterruptedError), self._process:
            raise InterruptedError

    def _start(self, job: Callable[[], Any]) -> asyncio.Future[Any]:
        if self._submit:
            with suppress(BrokenProcessPool):
                return asyncio.wrap_future(self._submit(job))
            self.close()
        self._submit = self._process.enter_context(open_workers(1, _humbly, spawn=True))
        return asyncio.wrap_future(self._submit(job))

    def _forget(self, key: Hashable, job: asyncio.Future[Any]) -> None:
        del self._jobs[key]
        # Its askers may all have left, and asyncio would log an error that nobody has read.
        if not job.cancelled():
            job.exception()


def _humbly(job: Callable[[], Result]) -> Result:
    if hasattr(os, "nice"):
        os.nice(max(0, _NICENESS - os.nice(0)))
    return job()
