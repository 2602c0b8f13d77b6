"""The row types as SQL, and a DuckDB that keeps to this machine."""

import glob
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import duckdb
from msgspec import NODEFAULT
from msgspec.structs import fields

from littletown.events.errors import InvalidInput, quoted
from littletown.projections.rows import ProfileRow, ReviewRow, Row, Rows, Time

Database = duckdb.DuckDBPyConnection
SPILL = "spill"

_TYPES = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN"}


class Column(NamedTuple):
    name: str
    type: str
    default: object
    """What a row's JSON means when it leaves this column out."""


def _columns(row: type) -> list[Column]:
    hints = get_type_hints(row, include_extras=True)
    return [
        Column(
            field.name,
            _sql_type(hints[field.name]),
            None if field.default is NODEFAULT else field.default,
        )
        for field in fields(row)
    ]


def _sql_type(hint: Any) -> str:
    return "TIMESTAMP" if hint is Time else _TYPES[(get_args(hint) or (hint,))[0]]


PROFILES = "profiles"
ATTACHED: dict[str, type[Row]] = {"reviews": ReviewRow}
"""The tables that other commands fill, with `attached.attach`."""
_ROWS = {table.name: get_args(table.type)[0] for table in fields(Rows)}
_ROWS |= {PROFILES: ProfileRow, **ATTACHED}
COLUMNS = {table: _columns(row) for table, row in _ROWS.items()}
TABLES = {table: COLUMNS[table] for table in Rows.__struct_fields__}
"""The tables that games fill."""


def connect(scratch: Path) -> Database:
    """A database in memory. What doesn't fit there goes to `scratch`, not the user's folder."""
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch / SPILL),
        }
    )
    database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return database


def no_rows(table: str) -> str:
    return f"SELECT {', '.join(f'NULL::{c.type} AS {c.name}' for c in COLUMNS[table])} LIMIT 0"


def from_json(table: str, *paths: Path) -> str:
    """A query for the rows in files that have one row's JSON on each line."""
    stored, values = [], []
    keys = _ROWS[table].__struct_encode_fields__
    for (name, type, default), key in zip(COLUMNS[table], keys, strict=True):
        stored.append(f"'{key}': '{'BIGINT' if type == 'TIMESTAMP' else type}'")
        value = f't."{key}"' if default is None else f'coalesce(t."{key}", {default})'
        values.append(f"{f'epoch_ms({value})' if type == 'TIMESTAMP' else value} AS {name}")
    return (
        f"SELECT {', '.join(values)} FROM read_ndjson([{', '.join(map(_one_file, paths))}], "
        f"columns = {{{', '.join(stored)}}}, hive_partitioning = false) t"
    )


def from_parquet(table: str, paths: list[Path], lacking: Container[str] = ()) -> str:
    """The columns that the files are `lacking` get their defaults."""
    typed = ", ".join(
        f"{f't.{name}' if name not in lacking else 'NULL' if default is None else default}"
        f"::{type} AS {name}"
        for name, type, default in COLUMNS[table]
    )
    files = ", ".join(map(_one_file, paths))
    return f"SELECT {typed} FROM read_parquet([{files}], hive_partitioning = false) t"


def parquet_columns(database: Database, path: Path) -> set[str]:
    described = database.execute(f"DESCRIBE FROM read_parquet({_one_file(path)})")
    return {name for name, *_ in described.fetchall()}


def literal(path: Path | str) -> str:
    """A path in a statement that takes no parameters."""
    try:
        str(path).encode()
    except UnicodeEncodeError:
        raise InvalidInput("bad-path", f"DuckDB needs UTF-8 paths: {quoted(str(path))}") from None
    return "'" + str(path).replace("'", "''") + "'"


def _one_file(path: Path) -> str:
    """DuckDB's readers take `*`, `?` and `[` in a path as a pattern."""
    return literal(glob.escape(str(path.absolute())))
