"""One source's tables in a DuckDB file, with a note of what they were made from."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import duckdb
import msgspec
from msgspec import Struct

from littletown.events.canonical import digest
from littletown.projections.rows import Rows
from littletown.services.analysis.schema import TABLES, connect, creation, insertion, literal

T = TypeVar("T")

REVISION = 1
"""Raise it when the same log gets other values in the same columns."""
BATCH_BYTES = 32 * 1024 * 1024
"""Of rows as JSON, in one transaction. It bounds memory, and what a kill can lose."""

_encoder = msgspec.json.Encoder()


class Item(Struct, frozen=True, gc=False, array_like=True):
    """A log that was read. `length` and `tip` leave out its seal, which changes no row."""

    stamp: str
    game: str
    length: int
    tip: str
    ended: bool
    relatives: tuple[str, ...]


class Loaded(Struct, frozen=True, gc=False, array_like=True):
    """What a game's rows were made from."""

    tip: str
    relatives_ended: bool


class Cache:
    """Only for whoever holds the file's lock. Rows and notes change in the same transaction."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._path, self._scratch = path, scratch
        self._database = connect(scratch)
        self._rows: dict[str, dict[str, bytes]] = {}
        self._size = 0
        self._stale: set[str] = set()
        self._notes: dict[tuple[str, str], object] = {}
        try:
            self._database.execute(f"ATTACH {literal(path)} AS cache; USE cache")
            fits = self._read("about", str).get("shape") == _shape()
        except (duckdb.Error, msgspec.DecodeError):
            fits = False
        if not fits:
            self.start_anew()
        self.items = self._read("item", Item)
        self.loaded = self._read("game", Loaded)
        self.anchor = self._read("about", str).get("anchor", "")

    def start_anew(self) -> None:
        self.close()
        discard(self._path)
        self._database = connect(self._scratch)
        self._database.execute(f"ATTACH {literal(self._path)} AS cache; USE cache; BEGIN")
        for table in TABLES:
            self._database.execute(creation(table))
        self._database.execute("CREATE TABLE notes (kind VARCHAR, name VARCHAR, note VARCHAR)")
        self._database.execute("COMMIT")
        self.items, self.loaded, self.anchor = {}, {}, ""
        self._notes = {("about", "shape"): _shape()}

    def close(self) -> None:
        self._database.close()

    def _read(self, kind: str, note: type[T]) -> dict[str, T]:
        decode = msgspec.json.Decoder(note).decode
        found = self._database.execute("SELECT name, note FROM notes WHERE kind = ?", [kind])
        return {name: decode(text) for name, text in found.fetchall()}

    def set_anchor(self, anchor: str) -> None:
        if anchor != self.anchor:
            self.anchor = self._notes["about", "anchor"] = anchor

    def set_item(self, name: str, item: Item | None) -> None:
        if item != self.items.get(name):
            self._notes["item", name] = item
            if item is None:
                del self.items[name]
            else:
                self.items[name] = item

    def drop_game(self, game: str) -> None:
        if self.loaded.pop(game, None):
            self._notes["game", game] = None
            self._rows.pop(game, None)
            self._stale.add(game)

    def put_game(self, game: str, loaded: Loaded, rows: Rows) -> None:
        self.drop_game(game)
        self.loaded[game] = self._notes["game", game] = loaded
        self._rows[game] = {table: _encoder.encode_lines(getattr(rows, table)) for table in TABLES}
        self._size += sum(map(len, self._rows[game].values()))
        if self._size > BATCH_BYTES:
            self.commit()

    def commit(self) -> None:
        if not self._notes:
            return
        database, batch = self._database, self._scratch / "batch.jsonl"
        database.execute("BEGIN")
        for table in TABLES:
            if self._stale:
                database.execute(
                    f"DELETE FROM {table} WHERE game IN (SELECT unnest(string_split(?, ' ')))",
                    [" ".join(self._stale)],
                )
            if parts := [rows[table] for rows in self._rows.values() if rows[table]]:
                with batch.open("wb") as file:
                    file.writelines(parts)
                database.execute(insertion(table, batch))
        # As one JSON text, because DuckDB takes a list's values from Python very slowly.
        notes = [
            [kind, name, None if note is None else _encoder.encode(note).decode()]
            for (kind, name), note in self._notes.items()
        ]
        database.execute(
            "CREATE OR REPLACE TEMP TABLE news AS SELECT n[1] AS kind, n[2] AS name, n[3] AS note "
            "FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS n)",
            [_encoder.encode(notes).decode()],
        )
        database.execute(
            "DELETE FROM notes USING news WHERE notes.kind = news.kind AND notes.name = news.name;"
            "INSERT INTO notes FROM news WHERE note IS NOT NULL; COMMIT"
        )
        self._rows, self._size, self._stale, self._notes = {}, 0, set(), {}


def discard(path: Path) -> None:
    # The write-ahead log goes first: left alone, it would be played into the next file.
    for file in (path.with_name(f"{path.name}.wal"), path):
        with suppress(FileNotFoundError):
            file.unlink()


@cache
def _shape() -> str:
    """A new release may read a log otherwise, so its tables are made anew."""
    return digest(repr((REVISION, version("littletown"), TABLES)).encode())
