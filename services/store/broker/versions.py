"""The releases of nats-server that can lose records, and which may open a store after which."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from littletown.events.errors import Unreachable, quoted

Version = tuple[int, int, int]
COMPRESSION_SINCE = (2, 10)
BATCHES_SINCE = (2, 11)

_log = logging.getLogger("littletown.broker")


def version_text(version: Version) -> str:
    return ".".join(map(str, version))


def known_fault(version: Version, replicas: int) -> tuple[str, str] | None:
    """A code and a sentence, if this release can lose acknowledged moves when it is killed."""
    name = f"nats-server {version_text(version)}"
    if version < (2, 10) and replicas > 1:
        return "old-cluster", (
            f"a cluster of {name} can lose acknowledged moves when its servers are killed; "
            "upgrade them to a current release"
        )
    # nats-server issue 6888.
    if (2, 10, 20) <= version <= (2, 10, 22):
        return "bad-nats", f"{name} can lose a whole stream when it is killed; upgrade it"
    return None


def admit(version: Version, folder: Path) -> None:
    """Notes the newest release to open the embedded store, and refuses one too old to read it."""
    note = folder / "version"
    # A store from before we kept the note has the version in its last log.
    noted = _version_in(note, "")
    newest = noted or _version_in(folder / "server.log", r"Version:\s+") or version
    used = (
        f"the games in {quoted(str(folder.parent), 200)} were opened by nats-server "
        f"{version_text(newest)}, and this is {version_text(version)}"
    )
    if version < (2, 10) <= newest and (version < (2, 9, 22) or _has_compressed_block(folder)):
        raise Unreachable(
            "no-nats-server",
            f"{used}, which would damage them; choose a newer one with LITTLETOWN_NATS_SERVER",
        )
    if version[:2] < newest[:2]:
        _log.warning("%s; choose the newer one with LITTLETOWN_NATS_SERVER", used)
    if noted != (newest := max(newest, version)):
        draft = folder / "version.new"
        # A full disk must not keep the games from being read.
        with suppress(OSError):
            draft.write_text(f"{version_text(newest)}\n")
            draft.replace(note)


def _has_compressed_block(folder: Path) -> bool:
    for path in folder.glob("jetstream/*/streams/*/msgs/*.blk"):
        with path.open("rb") as block:
            if block.read(4) == b"cmp\x01":
                return True
    return False


def _version_in(file: Path, label: str) -> Version | None:
    with suppress(FileNotFoundError), file.open(errors="replace") as text:
        if found := re.search(label + r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})", text.read(4096)):
            return int(found[1]), int(found[2]), int(found[3])
    return None
