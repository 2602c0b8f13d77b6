"""Taking a backup. All logs are in one stream, so any prefix of it is a consistent snapshot."""

import time
from collections.abc import Callable
from contextlib import aclosing, nullcontext, suppress
from pathlib import Path
from typing import IO

from littletown.events.errors import InvalidInput, NotFound
from littletown.services.files.disk import writing_whole
from littletown.services.operations.backup.file import BackupWriter, Contents, is_backup
from littletown.services.store.broker import Journal

Progress = Callable[[int, int], None]
"""Is called with the number of entries done and their total."""


async def back_up(
    journal: Journal,
    to: Path | IO[bytes],
    *,
    key: str | None = None,
    progress: Progress | None = None,
) -> Contents:
    """Writes all that was acknowledged before the call. `key` is the referee's public key."""
    if isinstance(to, Path):
        _check_replaceable(to)
    end = await journal.end()
    if not end:
        # Most likely the wrong store, and its empty backup must not replace a good one.
        raise NotFound(
            "empty-store", "nothing is stored here to back up; check --nats and --data-dir"
        )
    with writing_whole(to, private=True) if isinstance(to, Path) else nullcontext(to) as file:
        writer = BackupWriter(file, time.time_ns() // 1_000_000, key)
        async with aclosing(journal.scan(">")) as entries:
            async for entry in entries:
                writer.add(entry)
                if progress:
                    progress(min(entry.sequence, end), end)
        return writer.finish()


def _check_replaceable(path: Path) -> None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not is_backup(file):
                    raise InvalidInput(
                        "not-a-backup", f"{path} exists and is not a backup, so it was left alone"
                    )
