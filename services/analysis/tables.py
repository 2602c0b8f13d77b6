"""Opens the tables of the store or of a path, up to date and safe from any query."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from littletown.events.canonical import digest
from littletown.events.errors import InvalidInput, NotFound
from littletown.services.analysis.attached import create_attached
from littletown.services.analysis.cache import Cache
from littletown.services.analysis.derived import create_derived
from littletown.services.analysis.intake import Intake, Track
from littletown.services.analysis.parquet import has_logs, parquet_folder, read_parquet
from littletown.services.analysis.schema import PROFILES, SPILL, Database, connect, no_rows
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
    warnings: list[str] = field(default_factory=list)
    """Why a scoresheet that is in the tables may not have the result that its table had."""


LoadTables = Callable[[], Coroutine[Any, Any, Tables]]


@contextmanager
def reserve_tables(
    settings: Settings,
    path: Path | None = None,
    *,
    track: Track = iter,
    tell: Callable[[str], None] = lambda _: None,
) -> Iterator[LoadTables]:
    """Locks the tables of `path`, or else the store's, and gives the coroutine that loads them.

    Only loading needs an event loop. Run queries outside it, where Ctrl-C stops them at once.
    """
    try:
        if path is not None and not path.exists():
            raise NotFound("no-such-file", f"there is no file or folder {path}")
        if path is not None and (folder := parquet_folder(path)):
            if path == folder and has_logs(folder):
                tell(f"Reading the Parquet tables in {folder}, and not the files beside them.")
            opened = _from_parquet(folder)
        else:
            opened = _from_logs(settings, path, track, tell)
        with opened as load:
            yield load
    except duckdb.Error as error:
        raise InvalidInput("bad-tables", f"the tables can't be used: {error}") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or "the tables"
        raise InvalidInput("bad-tables", f"can't use {where}: {error.strerror}") from None


@contextmanager
def _from_parquet(folder: Path) -> Iterator[LoadTables]:
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as database:
        yield partial(_load_parquet, database, folder)


async def _load_parquet(database: Database, folder: Path) -> Tables:
    read_parquet(database, folder)
    create_derived(database)
    return Tables(database, database.execute("SELECT count(*) FROM games").fetchall()[0][0])


@contextmanager
def _from_logs(
    settings: Settings, path: Path | None, track: Track, tell: Callable[[str], None]
) -> Iterator[LoadTables]:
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
            yield partial(_load_logs, settings, path, database, Cache(folder, database), track)


async def _load_logs(
    settings: Settings, path: Path | None, database: Database, cache: Cache, track: Track
) -> Tables:
    profiles, warnings = no_rows(PROFILES), dict[str, list[str]]()
    async with AsyncExitStack() as stack:
        if path is not None:
            files = stack.enter_context(Files(path, cache.items))
            intake, warnings = Intake(cache, files), files.warnings
        else:
            from littletown.services.analysis.profiles import profiles_query
            from littletown.services.analysis.store_source import StoreSource
            from littletown.services.store.broker import open_journal

            journal = await stack.enter_async_context(open_journal(settings))
            intake = Intake(cache, StoreSource(journal))
            profiles = await profiles_query(journal, settings.data_dir, cache.folder)
        await intake.run(track)
    cache.create_views()
    create_attached(database, settings.data_dir, cache.loaded)
    create_derived(database)
    database.execute(f"CREATE VIEW {PROFILES} AS {profiles}")
    left_out, told = sorted(intake.left_out.values()), sorted(chain(*warnings.values()))
    return Tables(database, len(cache.loaded), left_out, intake.read, told)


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
