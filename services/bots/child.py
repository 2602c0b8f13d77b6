"""Someone else's program as a child process: one line in, one line out, within limits."""

import fcntl
import os
import selectors
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from signal import SIGKILL

from littletown.services.bots.bot import BotFault, fault

ANSWER_BYTES = 64 * 1024
_POLL_SECONDS = 0.02

# The watchdog leads the bot's process group, and kills the group when its input closes. So even if
# we are killed, neither a bot that hangs nor anything that the bot started is left behind.
_WATCHDOG = ("/bin/sh", "-c", "read line; kill -s KILL 0")


class Child:
    """`remark` is given whatever the program writes to stderr."""

    def __init__(self, command: Sequence[str], remark: Callable[[bytes], None]) -> None:
        self._remark = remark
        self._closed = False
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._watchdog = subprocess.Popen(
            _WATCHDOG, stdin=pipe, stdout=nowhere, stderr=nowhere, env={}, process_group=0
        )
        # We keep the reading end of its input until it reads, to see when it has started.
        reading, writing = os.pipe()
        self._unread, stdin = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        self.has_read = False
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=self._unread,
                stdout=pipe,
                stderr=pipe,
                env=_environment(),
                process_group=self._watchdog.pid,
            )
        except OSError as error:
            self._unread.close()
            stdin.close()
            self._watchdog.communicate()
            raise fault("bot-crashed", f"the bot could not start: {error.strerror}") from None
        process = self._process
        assert process.stdout and process.stderr
        self._pipes = stdin, process.stdout, process.stderr
        self._in, self._out, self._err = (each.fileno() for each in self._pipes)
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)

    def ask(self, question: bytes, seconds: float, start_seconds: float = 0) -> bytes:
        """The next line that it writes. After a `BotFault` the child is only fit to be closed.

        `seconds` begin when the program first reads its input, or after `start_seconds`.
        """
        if question:
            # A line left over from the last move would put every later answer one behind.
            with suppress(BlockingIOError):
                if os.read(self._out, ANSWER_BYTES).strip():
                    raise _flooded()
        deadline, unsent, answer = time.monotonic() + seconds, memoryview(question), b""
        start_by = time.monotonic() + start_seconds
        with selectors.DefaultSelector() as selector:
            selector.register(self._out, selectors.EVENT_READ)
            selector.register(self._err, selectors.EVENT_READ)
            if unsent:
                selector.register(self._in, selectors.EVENT_WRITE)
            while b"\n" not in answer:
                starting = not self.has_read and time.monotonic() < start_by
                if starting:
                    deadline = time.monotonic() + seconds
                self._note_reading(len(question) - len(unsent))
                if (left := deadline - time.monotonic()) <= 0:
                    raise fault("bot-slow", f"the bot gave no move within {seconds:.3g} s")
                for key, _ in selector.select(min(left, _POLL_SECONDS) if starting else left):
                    if key.fd == self._in:
                        if not (unsent := self._send(unsent)):
                            selector.unregister(self._in)
                    elif key.fd == self._err:
                        if not self._hear():
                            selector.unregister(self._err)
                    elif written := os.read(self._out, ANSWER_BYTES + 1):
                        answer += written
                    else:
                        raise self._ended()
                if len(answer) > ANSWER_BYTES:
                    raise _flooded()
        self.has_read = True
        self._unread.close()
        self._hear()
        line, _, more = answer.partition(b"\n")
        if more.strip():
            raise _flooded()
        if unsent:
            raise fault("bot-garbled", "the bot answered before it had read the position")
        return line

    def kill(self) -> None:
        """Ends the process group. Any thread may call it, to interrupt a wait for a move."""
        # Until the watchdog is waited for, no other group can be given its number.
        if not self._closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._watchdog.pid, SIGKILL)
            self._process.kill()

    def close(self, grace: float = 0) -> None:
        """With `grace`, the program has that many seconds to see its input end, and to leave."""
        if self._closed:
            return
        self._pipes[0].close()
        self._unread.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        finally:
            self.kill()
            self._closed = True
        self._process.wait()
        self._watchdog.communicate()
        self._hear()
        for pipe in self._pipes:
            pipe.close()

    def _note_reading(self, sent_bytes: int) -> None:
        if not self.has_read:
            waiting = fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4))
            self.has_read = int.from_bytes(waiting, sys.byteorder) < sent_bytes

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._in, unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            return unsent[:0]

    def _hear(self) -> bool:
        """Passes on what is waiting on stderr, and says whether more may come."""
        try:
            written = os.read(self._err, ANSWER_BYTES)
        except BlockingIOError:
            return True
        self._remark(written)
        return bool(written)

    def _ended(self) -> BotFault:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return fault("bot-crashed", "the bot closed its output without a move")
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return fault("bot-crashed", f"the bot {how}")


def _flooded() -> BotFault:
    limit = ANSWER_BYTES // 1024
    return fault("bot-flooded", f"the bot wrote more than one line of at most {limit} KiB")


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LITTLETOWN_")}
    # A fixed hash seed makes a Python bot that iterates over a set repeatable.
    return kept | {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}
