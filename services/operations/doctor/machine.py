"""Checks of this machine: the data directory, the key, and how it connects."""

import ipaddress
import os
import shutil
import stat
from collections.abc import Iterator
from urllib.parse import urlsplit

from littletown.events.errors import LittleTownError
from littletown.services.audit.keys import key_file, load_key
from littletown.services.operations.doctor.finding import Finding, finding_of, size_text
from littletown.services.runtime.settings import Settings

_LITTLE_ROOM = 1000**3


def check_data_dir(settings: Settings) -> Iterator[Finding]:
    folder = settings.data_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        yield Finding(
            # With an outside server and a key elsewhere, only the analysis cache goes there.
            "warning" if settings.servers else "problem",
            "bad-data-dir",
            f"{nearest} is no folder that you may write to; choose another with --data-dir",
        )
        return
    free = shutil.disk_usage(nearest).free
    text = f"the data directory {folder} has {size_text(free)} free"
    if free < _LITTLE_ROOM and not settings.servers:
        yield Finding("warning", "little-room", f"{text}; moves are refused before it is full")
    else:
        yield Finding("ok", "data-dir", text)


def check_key(settings: Settings) -> Iterator[Finding]:
    path = key_file(settings.data_dir)
    if not os.path.lexists(path):
        if settings.servers:
            yield Finding(
                "warning",
                "no-key",
                f"there is no key at {path}, so a referee here would make its own; "
                "give all referees the same one with LITTLETOWN_KEY_FILE",
            )
        else:
            yield Finding("ok", "key", f"the first game will make a key at {path}")
        return
    try:
        yield Finding("ok", "key", f"the key is {load_key(settings.data_dir).public}")
    except LittleTownError as error:
        yield finding_of(error)
        return
    if os.name == "posix" and path.stat().st_mode & stat.S_IROTH:
        yield Finding(
            "warning", "open-key", f"anyone on this machine can read {path}; run `chmod 600` on it"
        )


def check_privacy(settings: Settings) -> Iterator[Finding]:
    """For servers that have let us in."""
    if settings.servers and not (settings.login or settings.nats_creds or settings.nats_cert):
        yield Finding(
            "warning",
            "no-login",
            "NATS asks for no credentials, so whoever reaches it can read every deal",
        )
    if not (settings.nats_ca or settings.nats_cert) and (
        plain := [url for url in settings.servers if _plain_and_remote(url)]
    ):
        yield Finding(
            "warning",
            "no-tls",
            f"nothing insists on TLS to {', '.join(plain)}; "
            "unless that network is private, use tls:// URLs",
        )


def _plain_and_remote(url: str) -> bool:
    parts = urlsplit(url)
    try:
        local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        local = parts.hostname == "localhost"
    return parts.scheme == "nats" and not local
