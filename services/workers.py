"""Processes that play games on the other cores, and never outlive the one that started them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from littletown.events.errors import LittleTownError

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]
"""In a worker. It is sent once, since the engine's caches know a pack by its identity."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(
    jobs: int, work: Callable[[Task], Result]
) -> Iterator[Callable[[Task], Future[Result]]]:
    """Gives a function that hands a task to `work`. An exception ends the workers at once."""
    stopped, stop = multiprocessing.Pipe(duplex=False)
    with stopped, stop, ProcessPoolExecutor(jobs, None, _start, (work, stopped)) as pool:
        try:
            yield lambda task: pool.submit(_do, task)
        except BrokenProcessPool:
            raise LittleTownError("worker-lost", "a process that played games was killed") from None
        except BaseException:
            stop.send(None)
            raise


def _start(work: Callable[[Any], Any], stopped: Connection) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def leave_with_parent() -> None:
        wait([parent.sentinel, stopped])
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _do(task: Any) -> Any:
    return _work(task)
