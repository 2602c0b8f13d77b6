"""Runs a user's SQL, and gives its values as JSON, CSV and text can hold them."""

import datetime
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple, TextIO

import duckdb
import msgspec

from littletown.events.errors import InvalidInput
from littletown.services.analysis.derived import DERIVED
from littletown.services.analysis.schema import COLUMNS, Database
from littletown.services.files.spreadsheet import write_csv

_ROWS_AT_ONCE = 10_000
_AS_THEY_ARE = {int, str, bool, type(None)}
_encode = msgspec.json.Encoder(decimal_format="number").encode


class QueryResult(NamedTuple):
    """No two `columns` are alike. Take the `rows` while the tables are open."""

    columns: list[str]
    rows: Iterator[list[Any]]


def ask(database: Database, query: str) -> QueryResult:
    """Of several statements, the last one answers."""
    try:
        statements = database.extract_statements(query.encode(errors="replace").decode())
        if not statements:
            raise _wrong("the query is empty")
        for statement in statements:
            if statement.type == duckdb.StatementType.LOAD:
                raise InvalidInput(
                    "bad-sql",
                    "littletown installs and loads no extension; "
                    "use `export --format parquet` and a DuckDB of your own",
                )
        for statement in statements:
            database.execute(statement)
    except duckdb.Error as error:
        raise _wrong(str(error)) from error
    return QueryResult(
        _distinct([column[0] for column in database.description or ()]), _rows(database)
    )


def _rows(database: Database) -> Iterator[list[Any]]:
    try:
        while rows := database.fetchmany(_ROWS_AT_ONCE):
            for row in rows:
                yield [value if type(value) in _AS_THEY_ARE else _plain(value) for value in row]
    except (duckdb.Error, OverflowError, ValueError) as error:
        raise _wrong(str(error)) from error


def _wrong(message: str) -> InvalidInput:
    return InvalidInput(
        "bad-sql",
        f"{message.rstrip()}\nThe tables are read-only: {', '.join([*COLUMNS, *DERIVED])}. "
        "`DESCRIBE games` lists a table's columns.",
    )


def _distinct(names: list[str]) -> list[str]:
    """A join gives two columns one name, and an object could hold only one of them."""
    columns: list[str] = []
    for name in names:
        column, number = name, 0
        while column in columns or (number and column in names):
            number += 1
            column = f"{name}_{number}"
        columns.append(column)
    return columns


def _plain(value: object) -> object:
    match value:
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str() | Decimal():
            return value
        case list() | tuple():
            return [_plain(each) for each in value]
        case dict():
            return {as_text(_plain(key)): _plain(each) for key, each in value.items()}
        case bytes():
            return value.hex()
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            return value.total_seconds()
    return str(value)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else _encode(value).decode()


def write_json(out: TextIO, answer: QueryResult) -> None:
    out.write("[")
    for index, row in enumerate(answer.rows):
        out.write(",\n" if index else "")
        out.write(_encode(dict(zip(answer.columns, row, strict=True))).decode())
    out.write("]\n")


def write_spreadsheet(out: TextIO, answer: QueryResult) -> None:
    rows = (
        [as_text(value) if isinstance(value, list | dict) else value for value in row]
        for row in answer.rows
    )
    write_csv(out, answer.columns, rows)
