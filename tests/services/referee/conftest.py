import pytest

from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from tests.services.tables import Time


@pytest.fixture
def time():
    return Time()


@pytest.fixture
def another(journal, time):
    """Makes a referee that knows nothing yet and has a key of its own."""
    return lambda: Referee(journal, Key(), time)


@pytest.fixture
def referee(another):
    return another()
