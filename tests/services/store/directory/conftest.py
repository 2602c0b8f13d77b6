import pytest

from littletown.services.audit.keys import Key
from littletown.services.referee import Referee
from littletown.services.store.directory import Directory
from tests.services.tables import Time


@pytest.fixture
def referee(journal):
    return Referee(journal, Key(), Time())


@pytest.fixture
def directory(journal):
    return Directory(journal)
