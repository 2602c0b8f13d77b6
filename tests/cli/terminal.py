"""Runs commands in this process, where a process of their own would add nothing but time."""

import json
from typing import NamedTuple

import pytest

from littletown.cli.main import main
from littletown.services.store.broker.embedded import EmbeddedServer
from tests.games import DATA

BASE = DATA / "games" / "base-2a.txt"
STANDARD = DATA / "games" / "standard-3a.txt"


class Said(NamedTuple):
    out: str
    err: str


class Terminal:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *args, code=0):
        self.capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in args])
        said = Said(*self.capsys.readouterr())
        assert ended.value.code == code, said.err
        return said

    def id(self, *args):
        return self(*args).out.removesuffix("\n")

    def json(self, *args):
        return json.loads(self(*args, "--json").out)

    def lines(self, *args):
        return [json.loads(line) for line in self(*args, "--json").out.splitlines()]

    def refusal(self, *args, code=1):
        said = self(*args, code=code)
        assert said.out == ""
        return said.err

    def new(self, *flags, players="Red,Blue"):
        return self.id("new", "--players", players, "--fixed-order", *flags)


@pytest.fixture
def files_only(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return Terminal(capsys)


@pytest.fixture
def cli(files_only, settings):
    """The embedded server is kept running, so that the commands needn't each start it."""
    with EmbeddedServer(settings.data_dir):
        yield files_only
