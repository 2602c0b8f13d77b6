"""Runs several referees on one port, and replaces any that dies."""

import ctypes
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import structlog

from littletown.events.errors import InvalidInput, LittleTownError, Unreachable
from littletown.services.operations.web_server import STOP_SIGNALS, listen, url_of
from littletown.services.server.siblings import Siblings

_PR_SET_PDEATHSIG = 1
_MOST_FAILED_STARTS = 5
_RETRY_SECONDS = 0.2
_STOP_SECONDS = 30

Work = Callable[[socket.socket, Siblings, Callable[[], None]], None]
"""Serves on the socket until a stop signal, and calls the function once it takes requests."""

logger = structlog.get_logger()


class _Stopped(Exception):
    """A stop signal has come."""


@dataclass(frozen=True)
class _Worker:
    process: BaseProcess
    news: Connection
    """It sends None once it serves, or else the error that kept it from starting."""


def supervise(count: int, host: str, port: int, work: Work, ready: Callable[[str], None]) -> None:
    """Until a stop signal. The caller must have no thread or event loop, since this forks."""
    if sys.platform != "linux":
        raise InvalidInput(
            "bad-setting",
            "--workers needs Linux; here, run one `serve` for each core behind a proxy instead",
        )
    # Bound alone first, or the workers would join another server's on its port without an error.
    with listen(host, port) as alone:
        url, (host, port) = url_of(alone), alone.getsockname()[:2]
    with _stop_pipe() as stop:
        crew = _Crew(Siblings(count), host, port, work, stop)
        try:
            # The first starts alone: it makes the key and the streams, and meets any bad setting.
            crew.start([0])
            crew.start(list(range(1, count)))
            ready(url)
            while True:
                crew.replace(crew.next_to_die())
        except _Stopped:
            pass
        finally:
            crew.stop()


@contextmanager
def _stop_pipe() -> Iterator[Connection]:
    """It can be read once a stop signal has come."""
    stop, signalled = multiprocessing.Pipe(duplex=False)
    before = [signal.signal(number, lambda *_: signalled.send(None)) for number in STOP_SIGNALS]
    try:
        yield stop
    finally:
        for number, handler in zip(STOP_SIGNALS, before, strict=True):
            signal.signal(number, handler)


class _Crew:
    def __init__(
        self, siblings: Siblings, host: str, port: int, work: Work, stop: Connection
    ) -> None:
        self._siblings = siblings
        self._address = host, port
        self._work = work
        self._stop = stop
        self._workers: dict[int, _Worker] = {}

    def start(self, numbers: list[int]) -> None:
        for number in numbers:
            self._workers[number] = self._fork(number)
        for number in numbers:
            worker = self._workers[number]
            self._wait([worker.news])
            try:
                error = worker.news.recv()
            except EOFError:
                cause = f"a worker {_fate(worker.process)} as it started"
                error = LittleTownError("worker-lost", cause)
            if error:
                worker.process.join()
                raise error

    def next_to_die(self) -> int:
        numbers = {worker.process.sentinel: number for number, worker in self._workers.items()}
        ended = self._wait(list(numbers))
        return next(number for sentinel, number in numbers.items() if sentinel in ended)

    def replace(self, number: int) -> None:
        logger.error(f"a worker {_fate(self._workers[number].process)}", worker=number)
        self._siblings.note_down(number)
        failures = 0
        while True:
            self._wait([], _RETRY_SECONDS)
            try:
                return self.start([number])
            except LittleTownError as error:
                # The other workers outlast an outage of NATS, so that is no reason to stop them.
                failures += not isinstance(error, Unreachable)
                if failures == _MOST_FAILED_STARTS:
                    cause = f"gave up on a worker that failed to start {failures} times: {error}"
                    raise LittleTownError("worker-lost", cause) from None
                logger.error("a worker didn't start", worker=number, why=error.message)

    def stop(self) -> None:
        processes = [worker.process for worker in self._workers.values()]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for process in processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()

    def _wait(self, events: list[Connection | int], seconds: float | None = None) -> list[object]:
        happened = wait([self._stop, *events], seconds)
        if self._stop.poll():
            raise _Stopped
        return list(happened)

    def _fork(self, number: int) -> _Worker:
        news, tell = multiprocessing.Pipe(duplex=False)
        # Only the worker keeps its socket, so that when it dies the others get all connections.
        with tell, listen(*self._address, shared=True) as listener:
            process = multiprocessing.get_context("fork").Process(
                target=self._run, args=(number, listener, tell, os.getpid())
            )
            # The worker keeps them blocked until `stop_signals` is there to hear them.
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            try:
                process.start()
            finally:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        return _Worker(process, news)

    def _run(self, number: int, listener: socket.socket, tell: Connection, parent: int) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            return
        # Ctrl-C reaches the workers too, and our SIGTERM must not cut short the stop that it began.
        for stop_signal in STOP_SIGNALS:
            signal.signal(stop_signal, lambda *_: None)
        structlog.contextvars.bind_contextvars(worker=number)
        self._siblings.become(number)
        try:
            self._work(listener, self._siblings, lambda: tell.send(None))
        except LittleTownError as error:
            tell.send(error)
            sys.exit(1)


def _fate(process: BaseProcess) -> str:
    process.join()
    code = process.exitcode or 0
    return f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
