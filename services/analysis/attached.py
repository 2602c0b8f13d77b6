"""Tables that another command fills, one seat at a time, with what is too slow to work out on load.

To add one, put its name and its `Row` type in `schema.ATTACHED`, and call `attach` for each seat.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.events.errors import InvalidInput
from littletown.projections.rows import Row
from littletown.services.analysis.cache import Loaded
from littletown.services.analysis.item import Item
from littletown.services.analysis.schema import ATTACHED, COLUMNS, Database, from_json, no_rows
from littletown.services.files.disk import write_whole


def attach(data_dir: Path, table: str, log: Log, seat: int, rows: Sequence[Row]) -> None:
    """Replaces this seat's rows. They show in every source that has this very log."""
    folder = _folder(data_dir, table)
    try:
        data_dir.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput("unwritable", f"can't write {folder}: {error.strerror}") from None
    lines = msgspec.json.Encoder().encode_lines(rows)
    write_whole(folder / f"{_stem(log.id, Item.of(log, '').tip)}.{seat}.jsonl", lines, private=True)


def create_attached(database: Database, data_dir: Path, loaded: Mapping[str, Loaded]) -> None:
    for table in ATTACHED:
        folder, rows = _folder(data_dir, table), no_rows(table)
        stored = sorted(folder.glob("*.jsonl"))
        stems = {_stem(game, each.tip) for game, each in loaded.items()} if stored else ()
        if paths := [path for path in stored if path.name.partition(".")[0] in stems]:
            # Rows that were worked out from a whole log could give away a deal that is in play.
            rows = from_json(table, *paths)
            rows += " WHERE t.game IN (SELECT game FROM games WHERE shown = 'all')"
        database.execute(f"CREATE VIEW {table} AS {rows}")


def _folder(data_dir: Path, table: str) -> Path:
    """Each set of columns has its own folder, so that no release reads another's rows."""
    return data_dir / "attached" / f"{table}-{digest(repr(COLUMNS[table]).encode())[:8]}"


def _stem(game: str, tip: str) -> str:
    """With the hash of its last record, because two logs may have one id."""
    return f"{game}-{tip[:32]}"
