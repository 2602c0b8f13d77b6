"""A loopback proxy that can let a request through and hang up before its answer."""

import socket
import threading
from contextlib import suppress

# Long enough for the request to take effect.
_DEAF_SECONDS = 0.2


class Trap:
    """Several proxies may share one. It springs once each time that it is set."""

    def __init__(self, marker):
        self._marker = marker
        self._armed = threading.Semaphore(0)
        self.sprung = threading.Event()

    def set(self):
        self.sprung.clear()
        self._armed.release()

    def catches(self, data):
        return self._marker in data and self._armed.acquire(blocking=False)


class Proxy:
    def __init__(self, target_port, trap):
        self._target = ("127.0.0.1", target_port)
        self._trap = trap
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                caller, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[caller], daemon=True).start()

    def _serve(self, caller):
        with suppress(OSError), caller, socket.create_connection(self._target) as server:
            for end in (caller, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            deaf = threading.Event()
            answers = threading.Thread(target=_answer, args=[server, caller, deaf], daemon=True)
            answers.start()
            try:
                self._ask(caller, server, deaf)
            finally:
                _hang_up(caller, server)
                answers.join()

    def _ask(self, caller, server, deaf):
        while data := caller.recv(65536):
            if not deaf.is_set() and self._trap.catches(data):
                deaf.set()
                threading.Timer(_DEAF_SECONDS, self._spring, [caller, server]).start()
            server.sendall(data)

    def _spring(self, *ends):
        _hang_up(*ends)
        self._trap.sprung.set()


def _answer(server, caller, deaf):
    with suppress(OSError):
        while data := server.recv(65536):
            if not deaf.is_set():
                caller.sendall(data)
    _hang_up(caller, server)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
