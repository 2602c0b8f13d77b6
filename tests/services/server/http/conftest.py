import pytest

from tests.serving import Served


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One referee for the tests that only add games to it."""
    with Served(tmp_path_factory.mktemp("shared"), "--max-forks", 1000) as server:
        yield server
