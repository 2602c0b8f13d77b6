"""The pages, feeds and API behind a real nginx, with TLS, a login and a path prefix."""

import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from littletown.events import Forbidden
from littletown.services import Client
from tests.servers import free_port
from tests.services.pages.conftest import lacking
from tests.services.store.broker.test_outside import certify
from tests.serving import Served

EXAMPLE = Path(__file__).parents[3] / "deploy" / "nginx.conf"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def configure(folder, port, served):
    """The example, on this test's ports and files."""
    certificate, key = certify(folder)
    (folder / "htpasswd").write_text("club:{PLAIN}open sesame\n")
    site = (
        EXAMPLE.read_text()
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/littletown/tls.crt", str(certificate))
        .replace("/etc/littletown/tls.key", str(key))
        .replace("/etc/littletown", str(folder))
        .replace("http://127.0.0.1:8000", served.url)
    )
    paths = "".join(f"{name}_temp_path {folder};" for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths}\n{site} }}"
    )
    return certificate


@pytest.fixture
def proxied(tmp_path, monkeypatch):
    """The public address, and the server behind it."""
    nginx = shutil.which("nginx") or lacking("this test needs nginx on PATH")
    port = free_port()
    url = f"https://127.0.0.1:{port}/littletown"
    with Served(tmp_path / "data", "--public-url", url) as served:
        monkeypatch.setenv("SSL_CERT_FILE", str(configure(tmp_path, port, served)))
        with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
            try:
                while process.poll() is None:
                    with socket.socket() as probe:
                        if probe.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.02)
                yield url, served
            finally:
                process.kill()


def test_a_game_is_played_and_watched_through_nginx(proxied, visit):
    url, served = proxied
    with Client(url) as stranger, pytest.raises(Forbidden, match="USER:PASSWORD"):
        stranger.me()
    with_login = url.replace("//", "//club:open%20sesame@")
    with Client(with_login, served.operator) as operator:
        seated = operator.create(["Red", "Blue"], fixed_order=True)
        assert operator.create_player("Ada").link.startswith(f"{url}/me#token=")
    game, (red, blue) = seated.game, seated.seats
    paths = ("healthz", "metrics", "metrics/")
    assert [httpx.get(f"{with_login}/{path}").status_code for path in paths] == [200, 404, 404]

    login = {"username": "club", "password": "open sesame"}
    visitor = visit(f"{url}/", http_credentials=login, ignore_https_errors=True)
    visitor.page.locator(f'a[href="/littletown/games/{game}"]').first.click()
    visitor.is_at(0)
    visitor.page.goto("about:blank")
    visitor.page.goto(f"{url}/games/{game}#token={blue.token}")
    visitor.is_at(0)
    with Client(with_login, red.token) as seat:
        seat.move(game, "gather B2")
        seat.move(game, "end")
        assert next(seat.follow(game, after=2)).played == "end"
    # The page hears of them through its feed, and knows its seat by its token.
    visitor.is_at(2)
    expect(visitor.page).to_have_title("Your turn · Red, Blue · Little Town")
