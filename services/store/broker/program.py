"""Finding the nats-server program, or unpacking the distribution's own into the user's cache."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from littletown.events.errors import InvalidInput, Unreachable, quoted
from littletown.services.store.broker.versions import Version

_OLDEST = (2, 9)
# Debian installs it here, off an ordinary user's PATH.
_SYSTEM_FOLDER = "/usr/sbin"
_FETCH_SECONDS = 180
_INSTALL = {
    "debian": "sudo apt-get install nats-server",
    "fedora": "sudo dnf install nats-server",
    "alpine": "sudo apk add nats-server",
    "arch": "sudo pacman -S nats-server",
    "darwin": "brew install nats-server",
}
_INSTALL_ANYWHERE = "go install github.com/nats-io/nats-server/v2@latest"


def find_server() -> Path:
    if chosen := os.environ.get("LITTLETOWN_NATS_SERVER"):
        if found := shutil.which(os.path.expanduser(chosen)):  # noqa: PTH111
            return Path(found).absolute()
        raise InvalidInput(
            "bad-setting", f"LITTLETOWN_NATS_SERVER is {quoted(chosen, 200)}, which is no program"
        )
    cache = user_cache_path("littletown", appauthor=False)
    for folders in (None, _SYSTEM_FOLDER):
        if found := shutil.which("nats-server", path=folders):
            return Path(found).absolute()
    program = cache.absolute() / "nats-server"
    if not program.exists():
        if "debian" not in _systems() or not shutil.which("apt-get"):
            raise _missing("nats-server is not installed")
        _fetch(program)
    return program


def server_version(program: Path) -> Version:
    name = quoted(str(program), 200)
    try:
        said = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    if not (found := re.search(rb"nats-server\D+(\d+)\.(\d+)\.(\d+)", said)):
        raise _missing(f"{name} doesn't run as a nats-server")
    version = int(found[1]), int(found[2]), int(found[3])
    if version < _OLDEST:
        raise Unreachable(
            "no-nats-server",
            f"{name} is version {version[0]}.{version[1]} and littletown needs 2.9 or later; "
            f"`{_INSTALL_ANYWHERE}` builds one, and LITTLETOWN_NATS_SERVER chooses it",
        )
    return version


def _fetch(program: Path) -> None:
    from filelock import FileLock

    try:
        program.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(program.with_suffix(".lock"), timeout=3 * _FETCH_SECONDS):
            if program.exists():
                return
            print(
                f"No nats-server found. Unpacking the system's package into {program.parent}",
                file=sys.stderr,
            )
            # apt can't be told of a folder with a quote or a line break in its name, as the
            # cache's may have.
            with tempfile.TemporaryDirectory(prefix="littletown-") as work:
                partial = program.with_suffix(".partial")
                shutil.copy(_unpack(Path(work)), partial)
            server_version(partial)
            partial.replace(program)
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _missing(f"couldn't download nats-server ({quoted(why, 200)})") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _missing(f"couldn't download nats-server ({quoted(str(error), 200)})") from None


def _unpack(work: Path) -> Path:
    def run(*command: str | Path) -> None:
        subprocess.run(
            command,
            cwd=work,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_FETCH_SECONDS,
        )

    try:
        run("apt-get", "download", "nats-server")
    except subprocess.CalledProcessError:
        # The system's package lists are empty or stale, and only root may renew them. So fetch
        # lists of our own: the same sources, checked against the same keys, with no hooks run.
        (work / "lists" / "partial").mkdir(parents=True)
        (work / "apt.conf").write_text(
            f'Dir::State::Lists "{work}/lists";\nDir::Cache "{work}";\n'
            'Acquire::Languages "none";\n#clear APT::Update::Pre-Invoke;\n'
            "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
        )
        apt = ("apt-get", "--config-file", work / "apt.conf")
        # One broken source fails the update, though the source that we need may have worked.
        with contextlib.suppress(subprocess.CalledProcessError):
            run(*apt, "update")
        run(*apt, "download", "nats-server")
    for package in work.glob("nats-server_*.deb"):
        run("dpkg-deb", "--extract", package, work / "package")
    for program in work.glob("package/usr/*bin/nats-server"):
        return program
    raise FileNotFoundError("the package has no nats-server in it")


def _systems() -> list[str]:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return [sys.platform]
    return [release["ID"], *release.get("ID_LIKE", "").split()]


def _missing(why: str) -> Unreachable:
    command = next((_INSTALL[name] for name in _systems() if name in _INSTALL), _INSTALL_ANYWHERE)
    return Unreachable(
        "no-nats-server", f"{why}; install it with `{command}`, or use another server with --nats"
    )
