from tests.cli.terminal import cli, files_only  # noqa: F401
