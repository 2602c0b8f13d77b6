"""Real nats-server processes for tests, alone or as a cluster, on loopback and free ports."""

import asyncio
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from littletown.events.errors import Unreachable
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal
from littletown.services.store.broker.program import find_server

_handed_out = set()


def free_port():
    """A port below the range that the kernel hands out, so it stays free through a restart."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    start = (os.getpid() * 97 + worker * 1009) % 20_000
    for step in range(20_000):
        port = 10_000 + (start + step) % 20_000
        if port in _handed_out:
            continue
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        _handed_out.add(port)
        return port
    raise RuntimeError("no free port")


def current_server():
    """A recent nats-server to test beside the usual one, if TEST_NATS_SERVER names one."""
    return Path(chosen) if (chosen := os.environ.get("TEST_NATS_SERVER")) else None


class NatsServer:
    """One server. `config` is added to its configuration, and `jetstream` to that block of it."""

    def __init__(self, folder, *, program=None, config="", jetstream=""):
        self.folder = Path(folder)
        self.program = program or find_server()
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.process = None
        self.config_file, self.env = "server.conf", None
        self.folder.mkdir(parents=True, exist_ok=True)
        store = "" if jetstream is None else f'jetstream {{\nstore_dir: "."\n{jetstream}\n}}'
        (self.folder / "server.conf").write_text(
            f'listen: "127.0.0.1:{self.port}"\n{store}\n{config}\n'
        )

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            earlier = output.tell()
            self.process = subprocess.Popen(
                [self.program, "-c", self.config_file],
                cwd=self.folder,
                env=self.env,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 60
        while b"Server is ready" not in log.read_bytes()[earlier:]:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"nats-server didn't start:\n{log.read_text()}")
            time.sleep(0.005)
        return self

    def stop(self):
        self.resume()
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait(60)

    def reload(self, old, new):
        """Changes some words of its configuration while it runs."""
        config, log = self.folder / "server.conf", self.folder / "server.log"
        config.write_text(config.read_text().replace(old, new))
        reloads = log.read_text().count("Reloaded server configuration")
        self.process.send_signal(signal.SIGHUP)
        deadline = time.monotonic() + 60
        while log.read_text().count("Reloaded server configuration") == reloads:
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.005)

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)
        # A signal only asks, and the server may answer until all its threads stop.
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)


class NatsCluster:
    """Three servers. `await ready()` before use: they need a moment to choose a leader."""

    def __init__(self, folder, *, program=None, config="", size=3):
        self.folder = Path(folder)
        ports = [free_port() for _ in range(size)]
        routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in ports)
        self.servers = [
            NatsServer(
                self.folder / f"n{number}",
                program=program,
                config=f"server_name: n{number}\n{config}\n"
                f'cluster {{ name: test, listen: "127.0.0.1:{port}", routes: [{routes}] }}',
            )
            for number, port in enumerate(ports)
        ]
        self.url = ",".join(server.url for server in self.servers)

    def __enter__(self):
        with ExitStack() as stack:
            for server in self.servers:
                stack.enter_context(server)
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    async def ready(self, settings=None):
        deadline = time.monotonic() + 90
        while True:
            try:
                async with open_journal(settings or Settings(self.folder, self.url)) as journal:
                    await journal.end()
                    return
            except Unreachable:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.1)

    async def leader(self, journal):
        """The server that leads the stream."""
        await journal.end()
        info = await journal.connection.jetstream().stream_info("LITTLETOWN")
        return self.servers[int(info.cluster.leader[1:])]
