"""A loopback proxy that can hang up between a request and its answer, or hold back all traffic."""

import re
import socket
import threading
from contextlib import contextmanager, suppress

# Long enough for the request to take effect.
_DEAF_SECONDS = 0.2
# How a NATS server introduces itself on a route.
_SERVER_NAME = re.compile(rb'"server_name":"(\w+)"')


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


class _Call:
    def __init__(self, caller, server):
        self.caller, self.server = caller, server
        self.deaf = False
        self.name = None


class Proxy:
    def __init__(self, target_port, trap=None):
        self._target = ("127.0.0.1", target_port)
        self._trap = trap
        self._stalls = lambda caller: False
        self._changed = threading.Condition()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._listener.close()

    @contextmanager
    def stalled(self, callers=None):
        """Nothing passes and nothing is closed, as in a split network. `callers` are servers."""
        self._stalls = lambda caller: callers is None or caller in callers
        try:
            yield
        finally:
            with self._changed:
                self._stalls = lambda caller: False
                self._changed.notify_all()

    def _wait_to_pass(self, caller):
        if self._stalls(caller):
            with self._changed:
                self._changed.wait_for(lambda: not self._stalls(caller))

    def _accept(self):
        with suppress(OSError):
            while True:
                caller, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[caller], daemon=True).start()

    def _serve(self, caller):
        with suppress(OSError), caller, socket.create_connection(self._target) as server:
            for end in (caller, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            call = _Call(caller, server)
            answers = threading.Thread(target=self._answer, args=[call], daemon=True)
            answers.start()
            try:
                self._ask(call)
            finally:
                _hang_up(caller, server)
                answers.join()

    def _ask(self, call):
        while data := call.caller.recv(65536):
            if not call.name and (found := _SERVER_NAME.search(data)):
                call.name = found[1].decode()
            self._wait_to_pass(call.name)
            if self._trap and not call.deaf and self._trap.catches(data):
                call.deaf = True
                threading.Timer(_DEAF_SECONDS, self._spring, [call.caller, call.server]).start()
            call.server.sendall(data)

    def _answer(self, call):
        with suppress(OSError):
            while data := call.server.recv(65536):
                self._wait_to_pass(call.name)
                if not call.deaf:
                    call.caller.sendall(data)
        _hang_up(call.caller, call.server)

    def _spring(self, *ends):
        _hang_up(*ends)
        self._trap.sprung.set()


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
