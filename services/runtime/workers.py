"""Processes that work on the other cores, and never outlive the one that started them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from littletown.events.errors import LittleTownError

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]
"""A worker's function. It is sent once, because the engine caches by a pack's identity."""
_between_tasks = threading.Lock()
"""Held by a worker between tasks: if it exited while sending a result, the pool would hang."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(
    jobs: int, work: Callable[[Task], Result], *, spawn: bool = False
) -> Iterator[Callable[[Task], Future[Result]]]:
    """Gives a function that hands a task to `work`. An exception ends the workers at once.

    A caller that may have threads must `spawn` them: a fork inherits the locks that those hold.
    """
    context = multiprocessing.get_context("spawn" if spawn else None)
    stopped, stop = context.Pipe(duplex=False)
    with stopped, stop, ProcessPoolExecutor(jobs, context, _start, (work, stopped)) as pool:
        try:
            yield lambda task: pool.submit(_do, task)
        except BrokenProcessPool:
            cause = "a worker process was killed; if memory ran out, try fewer --jobs"
            raise LittleTownError("worker-lost", cause) from None
        except BaseException:
            stop.send(None)
            raise


def in_order(
    jobs: int,
    work: Callable[[Task], list[Result]],
    tasks: Iterable[Task],
    *,
    ahead: int,
    spawn: bool = False,
) -> Generator[Result, None, None]:
    """Each task's results in turn, with up to `ahead` more tasks in hand. Closing it ends them."""
    pending: deque[Future[list[Result]]] = deque()
    with open_workers(jobs, work, spawn=spawn) as submit:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) > ahead:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _start(work: Callable[[Any], Any], stopped: Connection) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _between_tasks.acquire()
    parent = multiprocessing.parent_process()
    assert parent

    def leave_with_parent() -> None:
        parent.join()
        os._exit(1)

    def leave_when_stopped() -> None:
        stopped.poll(None)
        _between_tasks.acquire()
        os._exit(1)

    for leave in (leave_with_parent, leave_when_stopped):
        threading.Thread(target=leave, daemon=True).start()


def _do(task: Any) -> Any:
    _between_tasks.release()
    try:
        return _work(task)
    finally:
        _between_tasks.acquire()
