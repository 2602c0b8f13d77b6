"""Opens the tables of the store or of a path, up to date and safe from any query."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from littletown.events.canonical import digest
from littletown.events.errors import InvalidInput, NotFound
from littletown.services.analysis.cache import Cache
from littletown.services.analysis.intake import Intake, Track
from littletown.services.analysis.parquet import has_logs, parquet_folder, read_parquet
from littletown.services.analysis.schema import SPILL, Database, connect
from littletown.services.analysis.sources import Files
from littletown.services.runtime.settings import Settings

UNUSED_DAYS = 30


@dataclass(frozen=True)
class Tables:
    """`left_out` says why for each damaged log, and `read` counts the logs read just now."""

    database: Database
    games: int
    left_out: list[str] = field(default_factory=list)
    read: int = 0


@contextmanager
def open_tables(
    settings: Settings,
    path: Path | None = None,
    *,
    track: Track = iter,
    tell: Callable[[str], None] = lambda _: None,
) -> Iterator[Tables]:
    """With no `path` they are the store's. Others who want the same tables wait until the end."""
    try:
        if path is not None and not path.exists():
            raise NotFound("no-such-file", f"there is no file or folder {path}")
        if path is not None and (folder := parquet_folder(path)):
            if path == folder and has_logs(folder):
                tell(f"Reading the Parquet tables in {folder}, and not the files beside them.")
            opened = _from_parquet(folder)
        else:
            opened = _from_logs(settings, path, track, tell)
        with opened as tables:
            yield tables
    except duckdb.Error as error:
        raise InvalidInput("bad-tables", f"the tables can't be used: {error}") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or "the tables"
        raise InvalidInput("bad-tables", f"can't use {where}: {error.strerror}") from None


@contextmanager
def _from_parquet(folder: Path) -> Iterator[Tables]:
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as database:
        read_parquet(database, folder)
        yield Tables(database, database.execute("SELECT count(*) FROM games").fetchall()[0][0])


@contextmanager
def _from_logs(
    settings: Settings, path: Path | None, track: Track, tell: Callable[[str], None]
) -> Iterator[Tables]:
    source = os.fsencode(path.resolve()) if path else ",".join(sorted(settings.servers)).encode()
    folder = settings.data_dir / "analysis" / digest(source)[:24]
    settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
    folder.parent.mkdir(0o700, exist_ok=True)
    with _locked(folder, tell):
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        _forget_unused(folder.parent)
        shutil.rmtree(folder / SPILL, ignore_errors=True)
        with connect(folder) as database:
            cache = Cache(folder, database)
            intake = asyncio.run(_take_in(settings, path, cache, track))
            cache.create_views()
            yield Tables(database, len(cache.loaded), sorted(intake.left_out.values()), intake.read)


async def _take_in(settings: Settings, path: Path | None, cache: Cache, track: Track) -> Intake:
    async with AsyncExitStack() as stack:
        if path is not None:
            intake = Intake(cache, stack.enter_context(Files(path)))
        else:
            from littletown.services.analysis.store_source import StoreSource
            from littletown.services.store.broker import open_journal

            intake = Intake(
                cache, StoreSource(await stack.enter_async_context(open_journal(settings)))
            )
        await intake.run(track)
    return intake


@contextmanager
def _locked(folder: Path, tell: Callable[[str], None]) -> Iterator[None]:
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(timeout=2)
    except Timeout:
        tell("Waiting for another command that is using these tables.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _forget_unused(caches: Path) -> None:
    for folder in caches.iterdir():
        with suppress(OSError):
            if folder.is_dir() and time.time() - folder.stat().st_mtime > UNUSED_DAYS * 86_400:
                with FileLock(folder.with_suffix(".lock"), timeout=0):
                    shutil.rmtree(folder)
