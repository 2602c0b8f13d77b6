"""What is under test: three NATS servers and two referees, with a proxy on every client's way."""

import asyncio
import json
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx

from tests.deployed import Deployed, monitor, replica
from tests.faults.proxy import Proxy, Trap
from tests.faults.rigged import WallClock
from tests.servers import free_port
from tests.serving import Served

PATIENCE = 240
"""Seconds after which whatever has not recovered is taken never to."""


class Stuck(Exception):
    pass


def wait_for(what, condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        if time.monotonic() > deadline:
            raise Stuck(f"waited {seconds} seconds for {what}")
        time.sleep(0.05)
    return met


class Site:
    """With `splittable` the servers' routes have proxies too. `without` is a safeguard."""

    def __init__(
        self, folder, program=None, *, without=None, splittable=False, workers=1, referees=2
    ):
        self.folder = Path(folder)
        self.cluster = Deployed(folder, program=program)
        self.operator = self.cluster.secrets["LITTLETOWN_OPERATOR_TOKEN"]
        self.publishes = Trap(b"HPUB littletown.log.game.")
        self.moves = Trap(b"/moves HTTP/1.1")
        self._without, self._splittable = without, splittable
        self._workers, self._count = workers, referees
        self.routes = {}

    def __enter__(self):
        with ExitStack() as stack:
            if self._splittable:
                self._proxy_routes(stack)
            stack.enter_context(self.cluster)
            asyncio.run(self.cluster.ready())
            ports = [
                stack.enter_context(Proxy(server.port, self.publishes)).port
                for server in self.cluster.servers
            ]
            self.referees = [self._referee(number, ports) for number in range(self._count)]
            stack.callback(self._end_referees)
            self.start_referees()
            self.urls = [
                f"http://127.0.0.1:{stack.enter_context(Proxy(referee.port, self.moves)).port}"
                for referee in self.referees
            ]
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def _proxy_routes(self, stack):
        """Each server also advertises its proxy, or the others would find their way round it."""
        for server in self.cluster.servers:
            port = int(server.env["NATS_CLUSTER_LISTEN"].rpartition(":")[2])
            self.routes[server] = stack.enter_context(Proxy(port))
        login = f"route:{self.cluster.secrets['NATS_ROUTE_PASSWORD']}"
        for server, own in self.routes.items():
            others = [each.port for each in self.routes.values() if each is not own]
            urls = [f"nats://{login}@127.0.0.1:{port}" for port in others]
            server.env |= {"NATS_ROUTES": json.dumps(urls), "ADVERTISE": f"127.0.0.1:{own.port}"}
        self.rewrite("cluster.conf", "  routes:", "  advertise: $ADVERTISE\n  routes:")

    @contextmanager
    def split(self, *alone):
        """These servers hear nothing of any other."""
        names = {server.folder.name for server in alone}
        with ExitStack() as stalls:
            for server, proxy in self.routes.items():
                stalls.enter_context(proxy.stalled(None if server in alone else names))
            yield

    def rewrite(self, name, old, new):
        """Changes some words of the configuration that all three servers share."""
        config = self.cluster.deploy / "nats" / name
        assert old in config.read_text()
        config.write_text(config.read_text().replace(old, new))

    def _referee(self, number, ports):
        env = {"LITTLETOWN_KEY_FILE": str(self.cluster.key_file), "LITTLETOWN_LOG_LEVEL": "warning"}
        referee = Served(
            self.folder / f"referee{number}",
            f"--workers={self._workers}",
            nats=self.cluster.referee_url(ports),
            operator=self.operator,
            port=free_port(),
            env=env,
        )
        referee.wall = WallClock(self.folder / f"wall{number}", self._without)
        referee.program = referee.wall.program
        return referee

    def start_referees(self):
        """As a supervisor would: one that finds NATS away exits, and is started again.

        It gives the time of their first answer. A worker answers before the others have started.
        """

        def started(referee):
            with suppress(RuntimeError):
                return referee.start()

        def answered(referee):
            with suppress(httpx.TransportError):
                url = f"http://127.0.0.1:{referee.port}/v1/about"
                httpx.get(url, timeout=PATIENCE, verify=False, trust_env=False)
                return time.monotonic()

        dead = [each for each in self.referees if not _alive(each)]
        with ThreadPoolExecutor(4) as pool:
            starts = [pool.submit(wait_for, "a referee", partial(started, each)) for each in dead]
            times = [pool.submit(wait_for, "an answer", partial(answered, each)) for each in dead]
            for start in starts:
                start.result()
            return min((each.result() for each in times), default=None)

    def has_gap(self, server):
        """NATS doesn't fetch again what a replica lost from before its last snapshot."""
        state = wait_for("a replica", lambda: replica(server))["state"]
        return state["messages"] < state["last_seq"]

    def refill(self, server):
        """As docs/recovery.md says: it starts with an empty store, and copies the others'."""
        server.stop()
        shutil.rmtree(server.folder / "jetstream")
        server.start()
        end = replica(self.leader())["state"]["last_seq"]
        wait_for(
            "a copy", lambda: (replica(server) or {}).get("state", {}).get("messages", 0) >= end
        )
        self.wait_until_whole()

    def mend(self):
        """Undoes a fault that was broken off."""
        for server in self.cluster.servers:
            if _alive(server):
                server.resume()
            else:
                server.start()
        self.start_referees()

    def _end_referees(self):
        for referee in self.referees:
            if referee.process:
                referee.process.send_signal(signal.SIGKILL)
                referee.data_dir.with_suffix(".log").write_text(referee.stderr())
                referee.__exit__()

    def deaths(self):
        """The processes that are not running."""
        servers = [each.folder.name for each in self.cluster.servers if not _alive(each)]
        return servers + [each.data_dir.name for each in self.referees if not _alive(each)]

    def leader(self):
        return wait_for("a leader", lambda: next(filter(_leads, self.cluster.servers), None))

    def leaderless_until(self, lost):
        """Waits for another leader, and gives the last time at which there surely was none."""
        others, asked = [each for each in self.cluster.servers if each is not lost], []

        def elected():
            asked.append(time.monotonic())
            return any(map(_leads, others))

        wait_for("another leader", elected)
        return asked[-2:][0]

    def wait_until_whole(self):
        """Until every server calls itself healthy. One may still lag when the next fault comes."""
        for server in self.cluster.servers:
            try:
                wait_for("health", lambda server=server: monitor(server, "healthz").is_success)
            except Stuck:
                said = monitor(server, "healthz").text
                raise Stuck(f"{server.folder.name} didn't catch up: {said}") from None


def processes(referee):
    """The ids of those that take its requests: its workers, or else itself."""
    own = referee.process.pid
    return list(map(int, Path(f"/proc/{own}/task/{own}/children").read_text().split())) or [own]


def _leads(server):
    return (replica(server) or {}).get("cluster", {}).get("leader") == server.folder.name


def _alive(one):
    return one.process is not None and one.process.poll() is None
