from tests.services.store.broker.conftest import program as program
