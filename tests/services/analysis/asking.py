"""Writes games into a folder, and reads the tables back."""

import asyncio
from contextlib import contextmanager

from littletown.services.analysis.derived import DERIVED
from littletown.services.analysis.schema import TABLES
from littletown.services.analysis.tables import reserve_tables
from littletown.services.files.exports import write_export
from littletown.services.runtime.settings import load_settings


@contextmanager
def open_tables(settings, path=None):
    with reserve_tables(settings, path) as load:
        yield asyncio.run(load())


def save(folder, log, name=None):
    path = folder / (name or f"{log.id}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(write_export(log))
    return path


def rows(tables, query, *values):
    return tables.database.execute(query, values).fetchall()


def dump(tables):
    return {table: rows(tables, f"FROM {table} ORDER BY ALL") for table in (*TABLES, *DERIVED)}


def rebuilt(source, data_dir, nats_url=None):
    """The tables from nothing."""
    assert not data_dir.exists()
    with open_tables(load_settings(data_dir, nats_url), source) as tables:
        return dump(tables)
