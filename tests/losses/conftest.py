from tests.services.store.broker.conftest import program  # noqa: F401
