from tests.services.server.http.conftest import shared  # noqa: F401
