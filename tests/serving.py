"""Real `littletown serve` processes for tests, on loopback and free ports."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

from littletown.services.client.blocking import Client
from tests.commands import LITTLETOWN

OPERATOR_TOKEN = "operator-token-for-tests"


class Served:
    """With `operator=None` it makes a token of its own, which `operator` then holds."""

    def __init__(self, data_dir, *flags, nats=None, operator=OPERATOR_TOKEN, port=0, env=None):
        self.data_dir = Path(data_dir)
        self.operator = operator
        self.port = port
        self.process = None
        self.url = None
        self.program = LITTLETOWN
        self._flags = [*map(str, flags), *(["--nats", nats] if nats else [])]
        self._env = {"LITTLETOWN_OPERATOR_TOKEN": operator or "", **(env or {})}
        self._output = tempfile.TemporaryDirectory(prefix="served-")
        self._out, self._err = (Path(self._output.name) / name for name in ("out", "err"))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self._output.cleanup()

    def start(self):
        """It keeps its port through a restart."""
        command = [*self.program, "serve", "--data-dir", self.data_dir, "--port", str(self.port)]
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("LITTLETOWN_") or name == "LITTLETOWN_NATS_SERVER"
        }
        with self._out.open("w") as out, self._err.open("a") as err:
            self.process = subprocess.Popen(
                [*command, *self._flags], stdout=out, stderr=err, env=inherited | self._env
            )
        deadline = time.monotonic() + 90
        while "Serving on" not in (said := self.stdout()) or not said.endswith("\n"):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"serve didn't start:\n{self.stderr()}")
            time.sleep(0.02)
        self.url = said.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        if "Operator token: " in said:
            self.operator = said.partition("Operator token: ")[2].split()[0]
        return self

    def stop(self):
        """Sends SIGTERM, and gives the exit code."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait(60)

    def stdout(self):
        return self._out.read_text()

    def stderr(self):
        return self._err.read_text()

    def client(self, token=None, **options):
        return Client(self.url, token, **options)

    def http(self, token=None):
        """For tests of the routes themselves."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)

    def create(self, players=("Red", "Blue"), **options):
        """A new game's id, and its tokens by name. The players sit as listed, unless told."""
        with self.client(self.operator) as client:
            seated = client.create(players, **{"fixed_order": True, **options})
        return seated.game, {seat.name: seat.token for seat in seated.seats}
