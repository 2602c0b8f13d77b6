"""The room that the embedded server leaves on its disk.

No nats-server survives a full disk: 2.9 hangs, and 2.14 and later freeze the stream. Its own size
limit can't prevent that where other programs share the disk, so we stop writing first.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from littletown.events.errors import Unreachable

_RESERVE_BYTES = 100 * 1000**2
# Enough for the configuration and the log of a server that is started only to be read.
_BALLAST_BYTES = 256 * 1024
_RECHECK_SECONDS = 0.1


class Disk:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        total = shutil.disk_usage(folder).total
        self.reserve_bytes = min(_RESERVE_BYTES, total // 10)
        self.store_limit_bytes = total - self.reserve_bytes
        self._roomy_until = 0.0

    def is_full(self) -> bool:
        return shutil.disk_usage(self._folder).free < self.reserve_bytes

    def is_exhausted(self) -> bool:
        """Whether even the reserve is gone, so that the server's own writes may have failed."""
        return shutil.disk_usage(self._folder).free < 2 * _BALLAST_BYTES

    def check_room(self) -> None:
        """Called before each write, so a good answer is kept for a moment."""
        if (now := time.monotonic()) < self._roomy_until:
            return
        if self.is_full():
            raise Unreachable(
                "store-full",
                f"the data directory's disk has less than {self.reserve_bytes / 1e6:.3g} MB free, "
                "so nothing was written; play goes on as soon as you make room",
            )
        self._roomy_until = now + _RECHECK_SECONDS

    def prepare_start(self) -> None:
        """Keeps a ballast file while there is room, and deletes it to start on a full disk."""
        ballast = self._folder / "ballast"
        if self.is_full():
            ballast.unlink(missing_ok=True)
        elif not ballast.exists():
            with suppress(OSError):
                # Random, because a file system may compress zeros to nothing.
                ballast.write_bytes(os.urandom(_BALLAST_BYTES))
