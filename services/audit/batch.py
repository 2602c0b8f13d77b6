"""Many audits at once, on all cores, with only a few games in memory at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from littletown.events import limits
from littletown.events.errors import LittleTownError
from littletown.events.records import Receipt
from littletown.services.audit.auditor import audit
from littletown.services.audit.report import Note, Report, refused
from littletown.services.files.disk import read_bytes
from littletown.services.files.exports import is_export
from littletown.services.files.games import scoresheet_in
from littletown.services.runtime.workers import cores, in_order

Source = tuple[str, bytes | None]
"""A name with an export's bytes, or with None a path to read."""

# Starting the workers takes as long as about this many audits.
_WORTH_WORKERS = 96
_CHUNK = 16
_CHUNK_BYTES = 4 * 1024 * 1024
_SCORESHEET = Note(
    "scoresheet",
    "It is a scoresheet: its moves are legal, but nothing shows that they were played.",
)


def audit_all(
    sources: Iterable[Source],
    *,
    receipts: Sequence[Receipt] = (),
    keys: Sequence[str] = (),
    jobs: int | None = None,
) -> Iterator[Report]:
    """A report for each source, in their order. By default it uses every core."""
    jobs = min(jobs or cores(), cores())
    chunks = _chunks(sources)
    first = list(islice(chunks, _WORTH_WORKERS // _CHUNK))
    if jobs > 1 and len(first) == _WORTH_WORKERS // _CHUNK:
        work = partial(_audit_chunk, receipts, keys)
        yield from in_order(jobs, work, chain(first, chunks), ahead=2 * jobs, spawn=True)
    else:
        for source in chain.from_iterable(chain(first, chunks)):
            yield _audit_source(source, receipts, keys)


def _audit_source(source: Source, receipts: Sequence[Receipt], keys: Sequence[str]) -> Report:
    name, data = source
    if data is None:
        try:
            data = read_bytes(Path(name), limits.GAME_FILE_BYTES)
            if data.strip() and not is_export(data):
                report = audit(scoresheet_in(data, Path(name)), receipts=receipts, keys=keys)
                return _of_scoresheet(report, name)
        except LittleTownError as error:
            return refused(error, name)
    return replace(audit(data, receipts=receipts, keys=keys), source=name)


def _of_scoresheet(report: Report, name: str) -> Report:
    """The chain and the seal were made up just now, and prove nothing."""
    if report.failure:
        return replace(report, source=name, failure=replace(report.failure, line=None))
    return replace(
        report,
        source=name,
        proved=tuple(note for note in report.proved if note.code not in ("chain", "pack")),
        not_proved=(_SCORESHEET, *report.not_proved),
    )


def _chunks(sources: Iterable[Source]) -> Iterator[list[Source]]:
    chunk: list[Source] = []
    size = 0
    for source in sources:
        chunk.append(source)
        size += len(source[1] or b"")
        if len(chunk) == _CHUNK or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _audit_chunk(
    receipts: Sequence[Receipt], keys: Sequence[str], chunk: list[Source]
) -> list[Report]:
    return [_audit_source(source, receipts, keys) for source in chunk]
