"""The NATS configuration in deploy/, with secrets from its scripts, run as local processes."""

import json
import shutil
import subprocess
from pathlib import Path

import httpx

from littletown.services.runtime.settings import Settings
from tests.servers import NatsCluster, NatsServer, free_port

DEPLOY = Path(__file__).parent.parent / "deploy"


class Deployed(NatsCluster):
    """With a `size` of 1 it runs server.conf, and otherwise cluster.conf."""

    def __init__(self, folder, *, program=None, size=3):
        self.folder = Path(folder)
        self.deploy = self.folder / "deploy"
        shutil.copytree(DEPLOY, self.deploy, ignore=shutil.ignore_patterns("secrets"))
        self.script("make-secrets")
        lines = (self.deploy / "secrets/passwords.env").read_text().splitlines()
        self.secrets = dict(line.split("=") for line in lines)
        self.key_file = self.deploy / "secrets/referee.key"
        routes = [f"127.0.0.1:{free_port()}" for _ in range(size)]
        login = f"route:{self.secrets['NATS_ROUTE_PASSWORD']}"
        self.servers = [NatsServer(self.folder / f"n{n}", program=program) for n in range(size)]
        for server, route in zip(self.servers, routes, strict=True):
            server.config_file = self.deploy / f"nats/{'cluster' if size > 1 else 'server'}.conf"
            server.env = self.secrets | {
                "NATS_NAME": server.folder.name,
                "NATS_LISTEN": f"127.0.0.1:{server.port}",
                "NATS_MONITOR": f"127.0.0.1:{free_port()}",
                "NATS_STORE": json.dumps(str(server.folder)),
                "NATS_CLUSTER_LISTEN": route,
                "NATS_ROUTES": json.dumps([f"nats://{login}@{each}" for each in routes]),
            }
        self.url = self.referee_url(server.port for server in self.servers)
        self.settings = Settings(self.folder / "data", self.url)

    def referee_url(self, ports):
        login = f"referee:{self.secrets['NATS_REFEREE_PASSWORD']}"
        return ",".join(f"nats://{login}@127.0.0.1:{port}" for port in ports)

    def script(self, name, *args, check=True):
        command = [self.deploy / name, *args]
        return subprocess.run(command, capture_output=True, text=True, check=check, timeout=60)

    def add_player(self, login):
        """The player's password."""
        return self.script("add-player", login).stdout.strip()


def monitor(server, path):
    """The response of one of `Deployed`'s servers at its monitoring port."""
    url = f"http://{server.env['NATS_MONITOR']}/{path}"
    return httpx.get(url, timeout=30, verify=False, trust_env=False)


def replica(server, stream="LITTLETOWN"):
    """What this server alone says of a stream, or None."""
    for account in monitor(server, "jsz?streams=true").json().get("account_details", []):
        for detail in account.get("stream_detail", []):
            if detail["name"] == stream:
                return detail
    return None
