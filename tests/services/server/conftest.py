import json

import httpx
import pytest

from littletown.services.operations.web_server import serving
from tests.services.server.fronts import OverHttp, OverNats
from tests.serving import OPERATOR_TOKEN


@pytest.fixture
def options():
    """Those of `serving`. A test that needs others gives them as a parameter of this name."""
    return {}


@pytest.fixture
async def server(settings, options):
    """A referee in the test's own process, on a real port and a real NATS."""
    async with serving(settings, operator_token=OPERATOR_TOKEN, **options) as server:
        yield server


@pytest.fixture
def ask(journal):
    async def ask(operation, **fields):
        data = json.dumps(fields).encode()
        reply = await journal.connection.request(f"littletown.ask.{operation}", data, timeout=30)
        return json.loads(reply.data)

    return ask


@pytest.fixture
async def web(server):
    async with httpx.AsyncClient(base_url=server.url, timeout=60, verify=False) as http:
        yield http


@pytest.fixture(params=["http", "nats"])
def front(request, web, ask):
    return OverHttp(web) if request.param == "http" else OverNats(ask)
