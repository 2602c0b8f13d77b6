"""New games' rows on their way to a segment: one file of JSON lines for each table."""

from pathlib import Path

import msgspec

from littletown.projections.rows import Rows

Lines = list[bytes]
"""One game's rows as JSON lines, table by table."""

_HELD_BYTES = 256 * 1024
"""The buffer for one table's rows. Reusing a small one is faster than holding a whole batch."""
_encode_lines = msgspec.json.Encoder().encode_lines


def as_lines(rows: Rows) -> Lines:
    return [_encode_lines(table) for table in msgspec.structs.astuple(rows)]


class Batch:
    """Rows on their way into a segment. It creates its folder, and the caller removes it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held = {table: bytearray() for table in Rows.__struct_fields__}
        self.games: set[str] = set()
        self.size = 0

    def add(self, game: str, rows: Lines) -> None:
        self.games.add(game)
        for (table, held), lines in zip(self._held.items(), rows, strict=True):
            held += lines
            self.size += len(lines)
            if len(held) > _HELD_BYTES:
                self.file(table)

    def file(self, table: str) -> Path:
        """Writes out the table's rows so far, and says where they are."""
        self._folder.mkdir(exist_ok=True)
        path, held = self._folder / f"{table}.jsonl", self._held[table]
        with path.open("ab") as file:
            file.write(held)
        held.clear()
        return path
