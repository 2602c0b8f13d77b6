"""Runs the embedded server for as long as any command uses it.

It is a process of its own, since the command that started the server may be the first to go. Run
as a script in the server's folder, with no site-packages, it starts in a few milliseconds.
"""

import fcntl
import os
import signal
import sys
import threading
import time

_STOP_SECONDS = 20
_PR_SET_PDEATHSIG = 1


def keep(command: list[str]) -> None:
    users = os.open("users.lock", os.O_RDWR)
    server = os.fork()
    if not server:
        _die_with_parent()
        try:
            os.execv(command[0], command)
        except OSError as error:
            sys.exit(f"{command[0]}: {error.strerror}")
    threading.Thread(target=_stop_when_unused, args=(users, server), daemon=True).start()
    os.waitpid(server, 0)
    os._exit(0)


def _stop_when_unused(users: int, server: int) -> None:
    # The kernel drops a command's share of this lock however the command ends. Holding the whole
    # of it until we exit keeps a newcomer from joining a server that is on its way out.
    fcntl.flock(users, fcntl.LOCK_EX)
    os.kill(server, signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os.kill(server, signal.SIGKILL)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        try:
            import ctypes
        except ImportError:
            return
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


if __name__ == "__main__":
    keep(sys.argv[1:])
