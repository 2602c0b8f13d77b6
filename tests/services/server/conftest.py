import json

import pytest

from littletown.services.operations.web_server import serving
from tests.serving import OPERATOR_TOKEN


@pytest.fixture
async def server(settings):
    """A referee in the test's own process, on a real port and a real NATS."""
    async with serving(settings, operator_token=OPERATOR_TOKEN) as server:
        yield server


@pytest.fixture
def ask(journal):
    async def ask(operation, **fields):
        data = json.dumps(fields).encode()
        reply = await journal.connection.request(f"littletown.ask.{operation}", data, timeout=30)
        return json.loads(reply.data)

    return ask
