import os

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers

from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal
from tests.servers import NatsServer
from tests.serving import Served

hypothesis.settings.register_profile(
    "littletown",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("littletown")
# Hypothesis also draws on the constants of whatever modules are loaded, so its examples would
# depend on which tests ran before.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's settings or games."""
    for name in list(os.environ):
        if name.startswith("LITTLETOWN_") and name != "LITTLETOWN_NATS_SERVER":
            monkeypatch.delenv(name)
    monkeypatch.setenv("LITTLETOWN_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def settings(_own_environment):
    """An embedded server in the folder that commands run by this test use too."""
    return load_settings()


@pytest.fixture
async def journal(settings):
    async with open_journal(settings) as journal:
        yield journal


@pytest.fixture
def nats_server(tmp_path_factory):
    """An outside server, running."""
    with NatsServer(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture
def served(settings):
    """`littletown serve`, running on the folder that commands run by this test use too."""
    with Served(settings.data_dir) as server:
        yield server
