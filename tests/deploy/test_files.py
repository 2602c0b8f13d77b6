"""The scripts and the configuration in deploy/, before anything runs on them."""

import stat
import subprocess

import pytest

from littletown.services.audit.keys import load_key
from littletown.services.store.broker.program import server_version
from tests.deployed import DEPLOY, Deployed, monitor


def accepts(server, **changes):
    env = {name: value for name, value in (server.env | changes).items() if value is not None}
    command = [server.program, "-t", "-c", server.config_file]
    return subprocess.run(command, env=env, capture_output=True).returncode == 0


def secrets_of(deployed):
    return {path.name: path.read_text() for path in deployed.key_file.parent.iterdir()}


@pytest.mark.parametrize("size", [1, 3])
def test_nats_refuses_a_missing_or_empty_secret(tmp_path, program, size):
    deployed = Deployed(tmp_path, program=program, size=size)
    server = deployed.servers[0]
    assert accepts(server)
    names = ["NATS_REFEREE_PASSWORD", "NATS_SYSTEM_PASSWORD"]
    for name in names + ["NATS_ROUTE_PASSWORD", "NATS_ROUTES"] * (size > 1):
        for value in (None, "", " ", '""'):
            assert not accepts(server, **{name: value}), (name, value)
    (deployed.deploy / "secrets/players.conf").unlink()
    assert not accepts(server)


def test_one_server_starts_and_syncs_every_write_where_it_can(tmp_path, program):
    with Deployed(tmp_path, program=program, size=1) as deployed:
        config = monitor(deployed.servers[0], "jsz").json()["config"]
    assert config["store_dir"] == str(tmp_path / "n0/jetstream")
    assert config.get("sync_always", False) == (server_version(program) >= (2, 10))


def test_secrets_are_random_private_and_never_replaced(tmp_path):
    one, other = (Deployed(tmp_path / name, size=1) for name in ("one", "other"))
    made = secrets_of(one)
    one.script("make-secrets")
    assert secrets_of(one) == made
    values = [v for d in (one, other) for k, v in d.secrets.items() if k != "SECRETS_GROUP"]
    assert len(set(values)) == 8
    assert min(map(len, values)) > 40
    assert load_key(one.key_file.parent).public != load_key(other.key_file.parent).public
    assert stat.S_IMODE(one.key_file.parent.stat().st_mode) == 0o700
    assert "/deploy/secrets/" in (DEPLOY.parent / ".gitignore").read_text().split()


def test_a_login_is_plain_and_new(tmp_path):
    deployed = Deployed(tmp_path, size=1)
    deployed.add_player("ann")
    before = secrets_of(deployed)
    for login in ("ann", "referee", "system", "", "Ann", 'a"}', "a\nb", "é", "a" * 41):
        done = deployed.script("add-player", login, check=False)
        assert (done.returncode, done.stdout) == (1, ""), login
    assert secrets_of(deployed) == before
