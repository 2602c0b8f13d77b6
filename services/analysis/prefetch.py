"""Reads a large folder's plain logs on the other cores. Whatever is unusual is left to the intake.

Each worker imports this module, so it stays clear of DuckDB.
"""

from collections.abc import Generator, Sequence
from contextlib import closing

from littletown.events.errors import LittleTownError
from littletown.projections.rows_of_game import game_rows
from littletown.services.analysis.batch import Lines, as_lines
from littletown.services.analysis.item import Item
from littletown.services.files.disk import Span, read_span
from littletown.services.files.exports import is_export, read_export
from littletown.services.runtime.workers import cores, in_order

File = tuple[Span | None, str]
"""Where an item's bytes are, or None if a worker can't read them, and its stamp."""
Ready = tuple[Item, Lines]

WORTH_WORKERS = 500
MOST_WORKERS = 4
"""More would only wait for the one process that writes the tables."""
_CHUNK_GAMES = 32
# Enough to keep them busy while a segment is written. With the limit on a log, it bounds memory.
_CHUNKS_AHEAD = 48
_LOG_BYTES = 256 * 1024


def read_ahead(files: Sequence[File]) -> Generator[Ready | None, None, None]:
    """For each file in turn its rows, or None if they are still to be made."""
    jobs = min(cores(), MOST_WORKERS)
    if jobs == 1 or sum(span is not None for span, _ in files) < WORTH_WORKERS:
        yield from (None for _ in files)
        return
    chunks = (files[start : start + _CHUNK_GAMES] for start in range(0, len(files), _CHUNK_GAMES))
    with closing(in_order(jobs, _read_chunk, chunks, ahead=_CHUNKS_AHEAD, spawn=True)) as read:
        yield from read


def _read_chunk(files: Sequence[File]) -> list[Ready | None]:
    return [_read(span, stamp) if span else None for span, stamp in files]


def _read(span: Span, stamp: str) -> Ready | None:
    if span.size > _LOG_BYTES:
        return None
    try:
        data = read_span(span)
        if not is_export(data):
            return None
        log = read_export(data)
        item = Item.of(log, stamp)
        return None if item.relatives else (item, as_lines(game_rows(log, relatives_ended=True)))
    except LittleTownError:
        return None
