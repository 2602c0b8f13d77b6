from tests.services.broker.conftest import program as program
