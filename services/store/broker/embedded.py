"""The nats-server of one data directory, shared by all the commands that run at the same time.

Three file locks do the bookkeeping, because the kernel frees them when their holder is killed:

- `users.lock` is shared by the commands. The keeper stops the server once it can take all of it.
- `running.lock` is held by the server and its keeper, so it says whether they are alive.
- `gate.lock` lets one command at a time arrive or leave.

They use `flock` itself, since they must be shared, and handed on to a child process.
"""

import os
import re
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from littletown.events.errors import InvalidInput, Unreachable, quoted
from littletown.services.store.broker.disk import Disk
from littletown.services.store.broker.program import find_server, server_version
from littletown.services.store.broker.versions import admit

if sys.platform != "win32":
    import fcntl

# A large store that was not closed cleanly is checked before the server listens.
_WAIT_SECONDS = 120
# 2.9 ignores SIGTERM once a write has failed.
_STOP_SECONDS = 1.0
_WRITE_ERROR = re.compile("critical write error|no space left|out of (space|.*resources)", re.I)
_PID = re.compile(r"^\[(\d+)\] ", re.M)
_LISTENING = re.compile(r"Listening for client connections on (127\.0\.0\.1:\d+)\s")
_TOKEN = re.compile(r'token: "(\w+)"')
# Paths are relative, so nothing in the data directory's name needs quoting.
_CONFIG = """\
listen: "127.0.0.1:-1"
max_payload: 4MB
authorization {{ token: "{token}", timeout: 30 }}
jetstream {{
  store_dir: "."
  max_file_store: {room}
  {sync}
}}
"""


class EmbeddedServer:
    """While this context is open, the server is at `url` and takes `token`."""

    disk: Disk

    def __init__(self, data_dir: Path) -> None:
        self.url = ""
        self.token = ""
        self._folder = data_dir / "nats"
        self._users = -1

    def __enter__(self) -> Self:
        if sys.platform == "win32":
            raise Unreachable(
                "no-embedded-server",
                "the embedded NATS server needs Linux, macOS or WSL; on Windows, run "
                "`nats-server --jetstream` yourself and pass --nats nats://127.0.0.1:4222",
            )
        try:
            with self._explained():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.disk = Disk(self._folder)
                self._users = self._open("users.lock")
                with self._gate():
                    self._wait(lambda: _lock(self._users, fcntl.LOCK_SH), "stop")
            self.ensure_running()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._users < 0:
            return
        # Wait for the server to stop, so that the folder can be moved as soon as we return. The
        # keeper stops the server even if this fails.
        try:
            with suppress(OSError, Unreachable), self._gate():
                fcntl.flock(self._users, fcntl.LOCK_UN)
                if _lock(self._users, fcntl.LOCK_EX):
                    fcntl.flock(self._users, fcntl.LOCK_UN)
                    self._wait(lambda: not self._running(), "stop", seconds=25)
                else:
                    # Either others still use it, or the keeper is already stopping it.
                    self._wait(lambda: _lock(self._users, fcntl.LOCK_SH), "stop", seconds=25)
                    fcntl.flock(self._users, fcntl.LOCK_UN)
        finally:
            os.close(self._users)
            self._users = -1

    def ensure_running(self) -> None:
        """Start the server unless it runs, and learn its address and token."""
        # Done before taking gate.lock, because finding the program can mean downloading it.
        program = find_server()
        with self._explained(), self._gate():
            if not self._running():
                self._start(program)
            self.url = self._address()
            self.token = self._stored_token()

    def stop_if_stuck(self, token: str, *, certain: bool) -> bool:
        """Stops a server that has left a request unanswered, if a failed write is the cause.

        Only a restart mends that. Unless the caller is `certain`, it needs a sign of the failure,
        since the server may merely be slow.
        """
        with self._explained(), self._gate():
            # Each start has its own token, so a new one means that it has been restarted.
            if not self._running() or self._stored_token() != token:
                return False
            log = (self._folder / "server.log").read_text(errors="replace")
            # On a full disk, the log may have had no room for the error.
            stuck = certain or _WRITE_ERROR.search(log) or self.disk.is_exhausted()
            if not stuck or not (pid := _PID.search(log)):
                return False
            with suppress(ProcessLookupError):
                os.kill(int(pid[1]), signal.SIGTERM)
                try:
                    self._wait(lambda: not self._running(), "stop", _STOP_SECONDS)
                except Unreachable:
                    os.kill(int(pid[1]), signal.SIGKILL)
            self._wait(lambda: not self._running(), "stop")
            return True

    def _stored_token(self) -> str:
        token = _TOKEN.search((self._folder / "server.conf").read_text())
        return token[1] if token else ""

    def _start(self, program: Path) -> None:
        version = server_version(program)
        self.disk.prepare_start()
        admit(version, self._folder)
        sync = "sync_interval: always" if version >= (2, 10) else ""
        with os.fdopen(self._open("server.conf", os.O_TRUNC), "w") as config:
            config.write(
                _CONFIG.format(
                    token=secrets.token_hex(32), room=self.disk.store_limit_bytes, sync=sync
                )
            )
        with suppress(FileNotFoundError):
            (self._folder / "server.log").replace(self._folder / "previous.log")
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
        with (
            os.fdopen(self._open("running.lock")) as running,
            os.fdopen(self._open("server.log")) as log,
        ):
            fcntl.flock(running, fcntl.LOCK_EX)
            process = subprocess.Popen(
                [*keeper, str(program), "--config", "server.conf"],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[running.fileno()],
                # In its own session, so that Ctrl-C in one command doesn't stop it for the others.
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()

    def _address(self) -> str:
        """Reads the port from the log. The server picks it, so that nothing can take it first."""
        log = self._folder / "server.log"

        def said() -> str:
            return log.read_text(errors="replace")

        self._wait(lambda: bool(_LISTENING.search(said())) or not self._running(), "start")
        if listening := _LISTENING.search(said()):
            return f"nats://{listening[1]}"
        last_words = said().strip().rpartition("\n")[2]
        raise Unreachable(
            "nats-down",
            f"the embedded NATS server didn't start: {quoted(last_words, 200)}; "
            f"see {quoted(str(log), 200)}",
        )

    def _running(self) -> bool:
        with os.fdopen(self._open("running.lock")) as running:
            return not _lock(running.fileno(), fcntl.LOCK_EX)

    @contextmanager
    def _gate(self) -> Iterator[None]:
        with os.fdopen(self._open("gate.lock")) as gate:
            self._wait(lambda: _lock(gate.fileno(), fcntl.LOCK_EX), "come free")
            try:
                yield
            finally:
                fcntl.flock(gate, fcntl.LOCK_UN)

    def _open(self, name: str, flags: int = 0) -> int:
        return os.open(self._folder / name, os.O_RDWR | os.O_CREAT | flags, 0o600)

    def _wait(self, done: Callable[[], bool], what: str, seconds: float = _WAIT_SECONDS) -> None:
        start = time.monotonic()
        while not done():
            waited = time.monotonic() - start
            if waited > seconds:
                raise Unreachable(
                    "nats-down",
                    f"the embedded NATS server in {quoted(str(self._folder), 200)} "
                    f"didn't {what} in {seconds} seconds",
                )
            time.sleep(min(0.001 + waited / 20, 0.05))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InvalidInput(
                "bad-data-dir",
                f"can't keep games in {quoted(str(self._folder.parent), 200)}: {error.strerror}; "
                "choose another folder with --data-dir",
            ) from None


def _lock(file: int, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
