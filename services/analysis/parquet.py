"""The tables as a folder of Parquet files, one for each."""

import tempfile
from pathlib import Path

import duckdb

from littletown.events.errors import InvalidInput
from littletown.services.analysis.derived import DERIVED, REVIEW_MEANS
from littletown.services.analysis.schema import (
    COLUMNS,
    PROFILES,
    TABLES,
    Database,
    from_parquet,
    literal,
    no_rows,
    parquet_columns,
)
from littletown.services.files.walk import GAME_ENDINGS

# Tables that an earlier release wrote lack these columns.
_ADDED_COLUMNS = {
    "games": {"private"},
    "players": {"player"},
    "moves": {"thinking_ms"},
    "offers": {"name"},
}


def parquet_folder(path: Path) -> Path | None:
    """The folder of tables that `path` is, or that it is one file of."""
    if not path.is_dir():
        return path.parent if path.suffix.lower() == ".parquet" else None
    there = [(path / f"{table}.parquet").is_file() for table in TABLES]
    # Among logs, a stray games.parquet is someone's own work and not a broken export.
    return path if all(there) or (any(there) and not has_logs(path)) else None


def has_logs(folder: Path) -> bool:
    return any(file.suffix.lower() in GAME_ENDINGS for file in folder.iterdir())


def read_parquet(database: Database, folder: Path) -> None:
    for table in COLUMNS:
        path = folder / f"{table}.parquet"
        if table not in TABLES and not path.exists():
            database.execute(f"CREATE VIEW {table} AS {no_rows(table)}")
            continue
        if not path.is_file():
            raise InvalidInput(
                "bad-parquet",
                f"{path} is missing; keep together all the files that "
                "`littletown export --format parquet` writes",
            )
        try:
            lacking = _ADDED_COLUMNS.get(table, set()) - parquet_columns(database, path)
            database.execute(f"CREATE VIEW {table} AS {from_parquet(table, [path], lacking)}")
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise InvalidInput("bad-parquet", f"{path} is not our {table} table: {cause}") from None


def write_parquet(database: Database, folder: Path, game: str | None = None) -> None:
    """No file in `folder` is replaced until all the new ones are written."""
    if folder.exists() and not folder.is_dir():
        raise InvalidInput("unwritable", f"{folder} is a file, and the tables need a folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.absolute(), prefix=".littletown-") as drafts:
            # The means are over all of a source's games. Reading the folder works them out anew.
            for table in (*COLUMNS, *(view for view in DERIVED if view != REVIEW_MEANS)):
                rows = _rows_of(table, game) if game else f"FROM {table}"
                draft = literal(Path(drafts, f"{table}.parquet"))
                database.execute(f"COPY ({rows}) TO {draft} (FORMAT parquet, COMPRESSION zstd)")
            for file in list(Path(drafts).iterdir()):
                file.replace(folder / file.name)
    except OSError as error:
        raise InvalidInput("unwritable", f"can't write {folder}: {error.strerror}") from None


def _rows_of(table: str, game: str) -> str:
    if table == PROFILES:
        return f"FROM {table} WHERE player IN (SELECT player {_rows_of('players', game)})"
    return f"FROM {table} WHERE game = {literal(game)}"
