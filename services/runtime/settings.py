"""Where games are kept and how to reach them: from flags, then the environment, then defaults."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from littletown.events.errors import InvalidInput, quoted

CACHE_MB = 1000
"""The memory for games in each process, unless `serve` is told otherwise."""
_MOST_REPLICAS = 5


@dataclass(frozen=True)
class Settings:
    """With no `nats_url`, games are kept by an embedded server in `data_dir`."""

    data_dir: Path
    # One URL or several with commas between them. They may hold secrets: show `servers` instead.
    nats_url: str | None = field(default=None, repr=False)
    nats_creds: Path | None = None
    nats_user: str | None = None
    nats_password: str | None = field(default=None, repr=False)
    nats_token: str | None = field(default=None, repr=False)
    nats_ca: Path | None = None
    nats_cert: Path | None = None
    nats_key: Path | None = None
    # None means three on a cluster and one on a single server.
    nats_replicas: int | None = None
    # For a server with `handshake_first`, which sends no greeting until TLS is up.
    nats_tls_first: bool = False
    nats_domain: str | None = None
    # None leaves the stream as it is. A new one is then not compressed.
    nats_compression: bool | None = None

    @property
    def servers(self) -> list[str]:
        """The outside servers' URLs without their secrets, so fit for a message or a log."""
        return [server for server, _ in self._urls()]

    @property
    def login(self) -> dict[str, str]:
        """`user` and `password`, or `token`, or nothing. A URL's own comes first."""
        for _, login in self._urls():
            if login:
                return login
        if self.nats_user and self.nats_password:
            return {"user": self.nats_user, "password": self.nats_password}
        return {"token": self.nats_token} if self.nats_token else {}

    def _urls(self) -> list[tuple[str, dict[str, str]]]:
        urls = [url.strip() for url in (self.nats_url or "").split(",") if url.strip()]
        # A comma in a secret splits the URL. Its first half must not be taken for a host.
        if any("@" in url and "://" not in url for url in urls[1:]):
            raise _bad_url()
        return [_split(url) for url in urls]


def load_settings(
    data_dir: Path | str | None = None,
    nats_url: str | None = None,
    **others: Path | str | int | None,
) -> Settings:
    """Settings from the arguments. One that is None comes from `LITTLETOWN_` and its name."""
    given = {"data_dir": data_dir, "nats_url": nats_url, **others}

    def text(name: str) -> str | None:
        value = given.pop(name, None)
        return (
            str(os.environ.get(f"LITTLETOWN_{name.upper()}", "") if value is None else value)
            or None
        )

    def path(name: str) -> Path | None:
        value = text(name)
        # Path.expanduser raises on a name like "~draft", which is a fine name for a folder.
        return Path(os.path.expanduser(value)).absolute() if value else None  # noqa: PTH111

    settings = Settings(
        data_dir=path("data_dir") or _default_data_dir(),
        nats_url=(text("nats_url") or "").strip() or None,
        nats_creds=path("nats_creds"),
        nats_user=text("nats_user"),
        nats_password=text("nats_password"),
        nats_token=text("nats_token"),
        nats_ca=path("nats_ca"),
        nats_cert=path("nats_cert"),
        nats_key=path("nats_key"),
        nats_replicas=_replicas(text("nats_replicas")),
        nats_tls_first=bool(_switch("TLS_FIRST", text("nats_tls_first"))),
        nats_domain=_domain(text("nats_domain")),
        nats_compression=_switch("COMPRESSION", text("nats_compression")),
    )
    if given:
        raise TypeError(f"unknown settings: {', '.join(given)}")
    if settings.nats_url and not settings.servers:
        raise _bad_url()
    if bool(settings.nats_user) != bool(settings.nats_password):
        raise InvalidInput(
            "bad-setting", "set both LITTLETOWN_NATS_USER and LITTLETOWN_NATS_PASSWORD, or neither"
        )
    if settings.nats_key and not settings.nats_cert:
        raise InvalidInput("bad-setting", "LITTLETOWN_NATS_KEY needs LITTLETOWN_NATS_CERT too")
    return settings


def _default_data_dir() -> Path:
    from platformdirs import user_data_path

    return user_data_path("littletown", appauthor=False)


def _replicas(text: str | None) -> int | None:
    if text is None:
        return None
    if text.strip() not in map(str, range(1, _MOST_REPLICAS + 1)):
        raise InvalidInput(
            "bad-setting",
            f"LITTLETOWN_NATS_REPLICAS is a number from 1 to {_MOST_REPLICAS}, not {quoted(text)}",
        )
    return int(text)


def _switch(name: str, text: str | None) -> bool | None:
    if text is None:
        return None
    word = text.strip().lower()
    if word not in ("1", "true", "0", "false"):
        raise InvalidInput("bad-setting", f"LITTLETOWN_NATS_{name} is 1 or 0, not {quoted(word)}")
    return word in ("1", "true")


def _domain(text: str | None) -> str | None:
    name = (text or "").strip()
    if name and not re.fullmatch(r"[\w-]{1,64}", name):
        raise InvalidInput(
            "bad-setting",
            f"LITTLETOWN_NATS_DOMAIN is a name of letters, digits, - and _, not {quoted(name)}",
        )
    return name or None


def _split(url: str) -> tuple[str, dict[str, str]]:
    try:
        parts = urlsplit(url if "://" in url else f"nats://{url}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise _bad_url() from None
    if (
        parts.scheme not in ("nats", "tls")
        or parts.path.strip("/")
        or parts.query
        or parts.fragment
    ):
        raise _bad_url()
    if not host or not host.isprintable() or " " in host or port == 0:
        raise _bad_url()
    server = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port or 4222}"
    if not parts.username:
        return server, {}
    if parts.password is None:
        return server, {"token": unquote(parts.username)}
    return server, {"user": unquote(parts.username), "password": unquote(parts.password)}


def _bad_url() -> InvalidInput:
    # The URL itself is left out: a malformed one may hold a password anywhere.
    return InvalidInput(
        "bad-setting",
        "a NATS URL looks like nats://host:4222 or tls://user:password@host:4222, with commas "
        "between several; percent-encode any / ? # or comma in a password",
    )
