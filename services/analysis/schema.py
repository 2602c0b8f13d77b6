"""The row types as SQL, and a DuckDB that keeps to this machine."""

import glob
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import duckdb
from msgspec import NODEFAULT
from msgspec.structs import fields

from littletown.events.errors import InvalidInput, quoted
from littletown.projections.rows import Rows, Time

Database = duckdb.DuckDBPyConnection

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


TABLES = {table.name: _columns(get_args(table.type)[0]) for table in fields(Rows)}


def connect(scratch: Path) -> Database:
    """A database in memory. What doesn't fit there goes to `scratch`, not the user's folder."""
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch / "spill"),
        }
    )
    database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return database


def creation(table: str) -> str:
    columns = ", ".join(f"{column.name} {column.type}" for column in TABLES[table])
    return f"CREATE TABLE {table} ({columns})"


def insertion(table: str, path: Path) -> str:
    """From a file with one row's JSON on each line."""
    stored, values = [], []
    for name, type, default in TABLES[table]:
        stored.append(f"'{name}': '{'BIGINT' if type == 'TIMESTAMP' else type}'")
        if type == "TIMESTAMP":
            values.append(f"epoch_ms({name})")
        else:
            values.append(name if default is None else f"coalesce({name}, {default})")
    return (
        f"INSERT INTO {table} SELECT {', '.join(values)} FROM read_ndjson({one_file(path)}, "
        f"columns = {{{', '.join(stored)}}}, hive_partitioning = false)"
    )


def literal(path: Path | str) -> str:
    """A path in a statement that takes no parameters."""
    try:
        str(path).encode()
    except UnicodeEncodeError:
        raise InvalidInput("bad-path", f"DuckDB needs UTF-8 paths: {quoted(str(path))}") from None
    return "'" + str(path).replace("'", "''") + "'"


def one_file(path: Path) -> str:
    """DuckDB's readers take `*`, `?` and `[` in a path as a pattern."""
    return literal(glob.escape(str(path.absolute())))
