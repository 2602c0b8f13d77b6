import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from littletown.events.errors import InvalidInput
from littletown.services.runtime.diagnostics import _json_line
from littletown.services.runtime.settings import load_settings


def test_an_argument_beats_the_environment_which_beats_the_default(monkeypatch):
    monkeypatch.setenv("LITTLETOWN_DATA_DIR", "~/games")
    monkeypatch.setenv("LITTLETOWN_NATS_REPLICAS", "3")
    assert (load_settings().data_dir, load_settings().nats_replicas) == (Path.home() / "games", 3)
    assert load_settings("here").data_dir == Path.cwd() / "here"
    monkeypatch.setenv("LITTLETOWN_DATA_DIR", "")
    assert load_settings().data_dir.name == "littletown"


def test_secrets_in_urls_are_used_and_never_shown():
    settings = load_settings(
        nats_url=" tls://me:hunter%32@a:1, b,NATS://[::1]/,", nats_token="hunter3"
    )
    assert settings.servers == ["tls://a:1", "nats://b:4222", "nats://[::1]:4222"]
    assert settings.login == {"user": "me", "password": "hunter2"}
    assert load_settings(nats_url="hunter2@a").login == {"token": "hunter2"}
    assert "hunter" not in repr(settings)


@pytest.mark.parametrize(
    "given",
    [
        {"nats_url": "http://me:hunter2@a"},
        {"nats_url": "nats://me:hunter/2@a"},
        {"nats_url": "nats://me:hunter,2@a"},
        {"nats_url": "nats://hunter,2@a"},
        {"nats_url": "nats://a:99999"},
        {"nats_url": "nats://"},
        {"nats_url": ","},
        {"nats_replicas": "three"},
        {"nats_replicas": 0},
        {"nats_password": "hunter2"},
        {"nats_key": "key.pem"},
    ],
)
def test_a_bad_setting_is_refused_without_its_secret(given):
    with pytest.raises(InvalidInput) as caught:
        load_settings(**given)
    assert "hunter" not in str(caught.value)


def test_logs_are_json_lines_with_their_context_and_quiet_by_default():
    script = """
import logging, structlog
from littletown.services.runtime.diagnostics import configure_logs
configure_logs()
configure_logs()
structlog.contextvars.bind_contextvars(game="ab12")
structlog.get_logger().info("unseen")
structlog.get_logger().warning("ours")
logging.getLogger("uvicorn").warning("%s", "theirs")
logging.getLogger("nats.aio.client").error("unseen", exc_info=OSError())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    lines = [json.loads(line) for line in done.stderr.splitlines()]
    assert [(line["event"], line["game"]) for line in lines] == [
        ("ours", "ab12"),
        ("theirs", "ab12"),
    ]
    assert done.stdout == ""


@pytest.mark.parametrize("text", ["plain", "\x1b[2J", "Zoë \x9b2J \u202e", "\udc80"])
def test_a_log_line_is_printable_ascii_whatever_it_tells(text):
    line = _json_line(None, "info", {"event": text, "error": ValueError("x")})
    assert line.isascii() and line.isprintable()
    fields = json.loads(line)
    assert datetime.fromisoformat(fields.pop("timestamp")).tzinfo == UTC
    assert fields == {"event": text, "error": "ValueError('x')", "level": "info"}
