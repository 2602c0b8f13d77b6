"""One source's tables as Parquet segments, and a manifest of what they were made from.

A segment never changes, and counts only once the manifest names it. So a kill at any moment leaves
the cache as it was after some batch.
"""

import secrets
import shutil
import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct, field

from littletown.events.canonical import digest
from littletown.services.analysis.batch import Batch, Lines
from littletown.services.analysis.item import Item
from littletown.services.analysis.schema import (
    SPILL,
    TABLES,
    Database,
    from_json,
    from_parquet,
    literal,
    no_rows,
)
from littletown.services.files.disk import write_whole

REVISION = 2
"""Raise it when the same log gets other values in the same columns."""
BATCH_BYTES = 96 * 1024 * 1024
"""The most JSON rows in one segment. It bounds the scratch files, and the work lost in a crash."""
SMALL_SEGMENT = 200
"""A segment with fewer games is merged into the next, to keep the number of files low."""

_MANIFEST = "manifest"
_BATCH = "batch"
# By default DuckDB makes room for a large dictionary, a Bloom filter and 122,880 rows in every
# column, and fresh memory is much of what a batch costs.
_QUICK_TO_WRITE = "DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE 32768"


class Loaded(Struct, frozen=True, gc=False, array_like=True):
    """What a game's rows were made from."""

    tip: str
    relatives_ended: bool


class _Segment(Struct, frozen=True):
    """A folder with one file for each table."""

    name: str
    games: frozenset[str]
    checksum: int


class _Manifest(Struct):
    shape: str
    anchor: str = ""
    items: dict[str, Item] = field(default_factory=dict)
    loaded: dict[str, Loaded] = field(default_factory=dict)
    segments: list[_Segment] = field(default_factory=list)


class Cache:
    """The cached tables. Hold the folder's lock to use it. If its files changed, it is rebuilt."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder, self._database = folder, database
        self._batch = Batch(folder / _BATCH)
        self._stale: set[str] = set()
        self._changed = False
        self._adopt(self._stored() or _Manifest(_shape()))
        self._sweep()

    def start_anew(self) -> None:
        self._adopt(_Manifest(_shape()))
        self._changed = True

    def _adopt(self, manifest: _Manifest) -> None:
        self._manifest, self.items, self.loaded = manifest, manifest.items, manifest.loaded

    def _stored(self) -> _Manifest | None:
        try:
            check, _, data = (self.folder / _MANIFEST).read_bytes().partition(b"\n")
            manifest = msgspec.json.decode(data, type=_Manifest)
            sound = check == digest(data).encode() and manifest.shape == _shape()
            if sound and all(self._checksum(s.name) == s.checksum for s in manifest.segments):
                return manifest
        except (OSError, ValueError, msgspec.DecodeError):
            pass
        return None

    @property
    def anchor(self) -> str:
        return self._manifest.anchor

    def set_anchor(self, anchor: str) -> None:
        self._changed |= anchor != self.anchor
        self._manifest.anchor = anchor

    def set_item(self, name: str, item: Item | None) -> None:
        self._changed |= item != self.items.get(name)
        if item is None:
            self.items.pop(name, None)
        else:
            self.items[name] = item

    def drop_game(self, game: str) -> None:
        if game in self._batch.games:
            # Rows can be taken out of a segment, but not out of a batch.
            self.commit()
        if self.loaded.pop(game, None):
            self._changed = True
            self._stale.add(game)

    def put_game(self, game: str, loaded: Loaded, rows: Lines) -> None:
        self.drop_game(game)
        self.loaded[game], self._changed = loaded, True
        self._batch.add(game, rows)
        if self._batch.size > BATCH_BYTES:
            self.commit()

    def commit(self) -> None:
        if not self._changed:
            return
        segments, small = [], []
        for segment in self._manifest.segments:
            if segment.games <= self._stale:
                continue
            if self._batch.games and len(segment.games) < SMALL_SEGMENT:
                small.append(segment)
            else:
                untouched = segment.games.isdisjoint(self._stale)
                segments.append(segment if untouched else self._write([segment]))
        if self._batch.games:
            segments.append(self._write(small, self._batch))
        self._manifest.segments = segments
        data = msgspec.json.encode(self._manifest)
        write_whole(self.folder / _MANIFEST, digest(data).encode() + b"\n" + data)
        self._batch, self._stale, self._changed = Batch(self.folder / _BATCH), set(), False
        self._sweep()

    def create_views(self) -> None:
        for table in TABLES:
            paths = [self._file(segment.name, table) for segment in self._manifest.segments]
            rows = from_parquet(table, paths) if paths else no_rows(table)
            self._database.execute(f"CREATE VIEW {table} AS {rows}")

    def _write(self, old: list[_Segment], new: Batch | None = None) -> _Segment:
        """A segment with what is still good of the `old` ones, and the `new` games."""
        name = secrets.token_hex(8)
        (self.folder / name).mkdir()
        stale = f"(SELECT unnest(string_split({literal(' '.join(self._stale))}, ' ')))"
        # A batch is small, so more threads would only slow it down.
        self._database.execute("SET threads = 1")
        for table in TABLES:
            parts = []
            if old:
                kept = from_parquet(table, [self._file(segment.name, table) for segment in old])
                parts.append(f"{kept} WHERE t.game NOT IN {stale}")
            if new:
                parts.append(from_json(table, new.file(table)))
            query, target = " UNION ALL ".join(parts), literal(self._file(name, table))
            self._database.execute(f"COPY ({query}) TO {target} ({_QUICK_TO_WRITE})")
        self._database.execute("RESET threads")
        games = {game for segment in old for game in segment.games} - self._stale
        return _Segment(name, frozenset(games | new.games if new else games), self._checksum(name))

    def _file(self, segment: str, table: str) -> Path:
        return self.folder / segment / f"{table}.parquet"

    def _checksum(self, segment: str) -> int:
        checksum = 0
        for table in TABLES:
            checksum = zlib.crc32(self._file(segment, table).read_bytes(), checksum)
        return checksum

    def _sweep(self) -> None:
        """Removes replaced segments, and whatever a killed command left."""
        wanted = {segment.name for segment in self._manifest.segments}
        for path in self.folder.iterdir():
            if path.is_dir() and path.name not in wanted and path.name != SPILL:
                shutil.rmtree(path)


@cache
def _shape() -> str:
    """Changes with each release, which may make other rows from the same log."""
    return digest(repr((REVISION, version("littletown"), TABLES)).encode())
