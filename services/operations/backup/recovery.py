"""Restoring a backup. Entries are stored in order, so a second run resumes one that stopped."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, contextmanager
from pathlib import Path
from typing import IO

from littletown.events.errors import Conflict, InvalidInput, NotFound, Unreachable
from littletown.services.files.disk import naming
from littletown.services.operations.backup.backup import Progress
from littletown.services.operations.backup.file import BackupReader
from littletown.services.server.nats_front import is_answered
from littletown.services.store.broker import Entry, Journal, Overtaken
from littletown.services.store.directory import Directory

# A disk syncs each write, so with more at once the last could time out on a slow one.
_AT_ONCE = 64
_BYTES_AT_ONCE = 1024 * 1024


class Backup:
    """An open file that has been read through and found sound."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        reader = BackupReader(file)
        for _ in reader.entries():
            pass
        self.contents, self.largest = reader.contents, reader.largest

    def entries(self) -> Iterator[Entry]:
        return BackupReader(self._file).entries()


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    with ExitStack() as stack:
        with naming(path):
            try:
                file: IO[bytes] = stack.enter_context(_opened(path))
                if not file.seekable():
                    # It is read twice, and a pipe can't be.
                    pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                    shutil.copyfileobj(pipe, file)
                backup = Backup(file)
            except FileNotFoundError:
                raise NotFound("no-such-file", "there is no such file") from None
            except OSError as error:
                raise InvalidInput("unreadable", f"it can't be read: {error.strerror}") from None
        yield backup


def _opened(path: Path) -> IO[bytes]:
    # Stdin can't be opened again by its name if it is a socket, or another user's pipe.
    return open(0, "rb", closefd=False) if path == Path("/dev/stdin") else path.open("rb")


async def restore(journal: Journal, backup: Backup, *, progress: Progress | None = None) -> int:
    """Stores what the journal lacks of the backup, and says how many entries that was."""
    journal.check_size(backup.largest)
    await journal.losses.survey()
    entries, total = backup.entries(), backup.contents.entries
    there, end = await _skip_stored(journal, entries)
    if there < total and await is_answered(journal):
        # A referee would mistake a half-restored game for a whole one, and time its players out.
        raise Conflict("store-in-use", "a referee is serving this store; stop it, then restore")
    done = there
    try:
        for batch in _batches(entries):
            await journal.extend(batch, after=end + done - there)
            done += len(batch)
            if progress:
                progress(done, total)
    except Overtaken:
        raise Conflict(
            "store-in-use",
            "something else wrote to the store during the restore; "
            "stop the referees, and restore into an empty store",
        ) from None
    except Unreachable as error:
        error.message = (
            f"{error.message.removesuffix('; nothing was written')}; the restore stopped after "
            f"{done:,} of {total:,} entries: run it again before you start a referee"
        )
        raise
    # The directory may be left from an earlier store, and name games that are not in this one.
    await Directory(journal).rebuild()
    return done - there


async def _skip_stored(journal: Journal, entries: Iterator[Entry]) -> tuple[int, int]:
    """How many of `entries` the journal starts with, and where it ends."""
    count = end = 0
    async with aclosing(journal.scan(">")) as stored:
        async for found in stored:
            wanted = next(entries, None)
            if wanted is None or not wanted.same_as(found):
                what = "other data" if wanted else "all of this backup, and newer data too"
                raise Conflict(
                    "store-not-empty",
                    f"the store holds {what}, so nothing was changed; "
                    "restore into an empty one, chosen with --data-dir or --nats, "
                    "or add --missing to bring back only what this one has lost",
                )
            count, end = count + 1, found.sequence
    return count, end


def _batches(entries: Iterator[Entry]) -> Iterator[list[Entry]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.data)
        if len(batch) == _AT_ONCE or size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
