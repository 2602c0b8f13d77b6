"""Taking a backup. All logs are in one stream, so any prefix of it is a consistent snapshot."""

from collections import Counter
from collections.abc import Callable
from contextlib import aclosing, nullcontext, suppress
from pathlib import Path
from typing import IO

from littletown.events.errors import Conflict, DamagedLog, InvalidInput, NewerFormat, NotFound
from littletown.events.goods import counted
from littletown.services.files.disk import naming, reading, writing_whole
from littletown.services.operations.backup.file import (
    BackupReader,
    BackupWriter,
    Contents,
    is_backup,
)
from littletown.services.operations.backup.holdings import Holdings
from littletown.services.store.broker import Journal
from littletown.services.store.broker.losses import owner
from littletown.services.store.chain import wall_clock

Progress = Callable[[int, int], None]
"""Is called with the number of entries done and their total."""


async def back_up(
    journal: Journal,
    to: Path | IO[bytes],
    *,
    key: str | None = None,
    progress: Progress | None = None,
    force: bool = False,
) -> Contents:
    """Writes all that was acknowledged before the call. `key` is the referee's public key.

    Only with `force` does it replace a backup that holds something that the store lacks.
    """
    if isinstance(to, Path):
        _check_replaceable(to)
    older = (
        to if isinstance(to, Path) and to.is_file() and to.stat().st_size and not force else None
    )
    holdings = Holdings()
    end = await journal.end()
    if not end:
        # Most likely the wrong store, and its empty backup must not replace a good one.
        raise NotFound(
            "empty-store", "nothing is stored here to back up; check --nats and --data-dir"
        )
    with writing_whole(to, private=True) if isinstance(to, Path) else nullcontext(to) as file:
        writer = BackupWriter(file, wall_clock(), key)
        async with aclosing(journal.scan(">")) as entries:
            async for entry in entries:
                writer.add(entry)
                if older:
                    holdings.add(entry)
                if progress:
                    progress(min(entry.sequence, end), end)
        if older:
            _check_nothing_is_lost(older, holdings)
        return writer.finish()


def _check_nothing_is_lost(older: Path, holdings: Holdings) -> None:
    lacking: Counter[str] = Counter()
    with naming(older), reading(older) as file:
        try:
            for entry in BackupReader(file).entries():
                if holdings.lacks(entry):
                    lacking[entry.subject] += 1
        except NewerFormat as error:
            error.message += ", so it was left alone; --force replaces it"
            raise
        except DamagedLog:
            pass  # What can be read of a damaged backup may still be the only copy.
    if lacking:
        raise Conflict(
            "lost-records",
            f"{older} was left alone: it holds {counted(lacking.total(), 'message')} that this "
            f"store lacks, first of {owner(next(iter(lacking)))}. If the store has lost them, "
            "`littletown restore --missing` brings them back from that file. Otherwise back up "
            "to another file, or add --force",
        )


def _check_replaceable(path: Path) -> None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not is_backup(file):
                    raise InvalidInput(
                        "not-a-backup", f"{path} exists and is not a backup, so it was left alone"
                    )
