import pytest

from littletown.services.store.broker.program import find_server
from tests.servers import current_server


@pytest.fixture(params=["usual", "current"])
def program(request, monkeypatch):
    """Each nats-server in turn, which the embedded server then uses too."""
    program = find_server() if request.param == "usual" else current_server()
    if program is None:
        pytest.skip("TEST_NATS_SERVER names no second nats-server")
    monkeypatch.setenv("LITTLETOWN_NATS_SERVER", str(program))
    return program
