"""Holds an archive that has passed its own audit against pinned players and the other files."""

import codecs
import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from littletown.events import limits
from littletown.events.canonical import canonical_json, digest
from littletown.events.errors import DamagedLog
from littletown.events.goods import counted
from littletown.services.audit.batch import audit_all
from littletown.services.audit.histories import Histories, trail_of
from littletown.services.audit.report import Note, Report, refused
from littletown.services.audit.seats import Pins
from littletown.services.files.archive import LOG, open_archive


def recheck_games(
    path: Path, players: Pins, histories: Histories, jobs: int | None
) -> list[Report]:
    """Audits every game against the pins. With none, only those that another file holds too."""
    with open_archive(path) as archive:
        names = [name for name in archive.games if players or Path(name).stem in histories]
        games = ((name, archive.read(name, limits.GAME_FILE_BYTES)) for name in names)
        return list(audit_all(games, players=players, histories=histories, jobs=jobs))


def own_words(games: list[Report]) -> Iterator[Note]:
    acted = Counter(seat.name for game in games for seat in game.seats if seat.pinned and seat.acts)
    for name, count in acted.items():
        yield Note(
            "own-word", f"every act of {name}, in {counted(count, 'game')}, is their own word"
        )


def compare_archive(path: Path, tournament: str, histories: Histories) -> Note | Report | None:
    """How it stands to the latest archive of its tournament so far: a failure if the two part."""
    with open_archive(path) as archive:
        log = archive.read(LOG, limits.TOURNAMENT_LOG_BYTES).removeprefix(codecs.BOM_UTF8)
    hashes = [digest(canonical_json(line)) for line in io.BytesIO(log) if line.strip()]
    # The referee's key may be replaced between two archives, so it plays no part here.
    other = histories.add(f"tournament {tournament}", "", str(path), trail_of(hashes))
    if other is None:
        return None
    if other.parts_at is not None:
        cause = f"it differs from that record in {other.source}: the tournament has two histories"
        return refused(DamagedLog("two-histories", cause).in_record(other.parts_at), LOG)
    more = counted(abs(len(hashes) - other.records), "record")
    if len(hashes) > other.records:
        return Note("later", f"it is later than {other.source}, which it continues by {more}")
    if len(hashes) < other.records:
        return Note("earlier", f"{other.source} is later, and continues it by {more}")
    return Note("same", f"it has the same history as {other.source}")
