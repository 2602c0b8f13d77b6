"""The table of the store's players. It is read from the directory each time, and not cached."""

from pathlib import Path

import msgspec

from littletown.projections.rows import ProfileRow
from littletown.projections.summary import LONGEST_PAGE
from littletown.services.analysis.schema import PROFILES, from_json, no_rows
from littletown.services.store.broker import Journal
from littletown.services.store.directory import Directory


async def profiles_query(journal: Journal, data_dir: Path, folder: Path) -> str:
    """A query for the table's rows, which it writes to a file in `folder`."""
    # A store with no players need not build its directory for this.
    if not await journal.subjects("player.*"):
        return no_rows(PROFILES)
    directory, path, after = Directory(journal, data_dir), folder / f"{PROFILES}.jsonl", None
    with path.open("wb") as file:
        while True:
            page = await directory.players(LONGEST_PAGE, after)
            for each in page.players:
                who = (each.player, each.name, each.created, each.rating, each.uncertainty)
                tally = each.record
                row = ProfileRow(*who, tally.games, tally.wins, tally.ties, tally.losses)
                file.write(msgspec.json.encode(row) + b"\n")
            if (after := page.next) is None:
                return from_json(PROFILES, path)
