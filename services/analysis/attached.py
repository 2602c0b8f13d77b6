"""Tables that another command fills, one game at a time, with what is too slow to work out on load.

To add one, put its name and its `Row` type in `schema.ATTACHED`, and call `attach` for each game.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from littletown.aggregate.game.log import Log
from littletown.events.canonical import digest
from littletown.projections.rows import Row
from littletown.services.analysis.cache import Loaded
from littletown.services.analysis.item import Item
from littletown.services.analysis.schema import ATTACHED, COLUMNS, Database, from_json, no_rows
from littletown.services.files.disk import write_whole


def attach(data_dir: Path, table: str, log: Log, rows: Sequence[Row]) -> None:
    """Replaces this game's rows. They show in every source that has this very log."""
    folder = _folder(data_dir, table)
    data_dir.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    lines = msgspec.json.Encoder().encode_lines(rows)
    write_whole(folder / _file_name(log.id, Item.of(log, "").tip), lines, private=True)


def create_attached(database: Database, data_dir: Path, loaded: Mapping[str, Loaded]) -> None:
    for table in ATTACHED:
        folder, rows = _folder(data_dir, table), no_rows(table)
        stored = {path.name for path in folder.glob("*.jsonl")}
        names = stored and stored & {_file_name(game, each.tip) for game, each in loaded.items()}
        if names:
            # Rows that were worked out from a whole log could give away a deal that is in play.
            rows = from_json(table, *(folder / name for name in sorted(names)))
            rows += " WHERE t.game IN (SELECT game FROM games WHERE shown = 'all')"
        database.execute(f"CREATE VIEW {table} AS {rows}")


def _folder(data_dir: Path, table: str) -> Path:
    """Each set of columns has its own folder, so that no release reads another's rows."""
    return data_dir / "attached" / f"{table}-{digest(repr(COLUMNS[table]).encode())[:8]}"


def _file_name(game: str, tip: str) -> str:
    """With the hash of its last record, because two logs may have one id."""
    return f"{game}-{tip[:32]}.jsonl"
