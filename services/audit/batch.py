"""Many audits at once, on all cores, with only a few games in memory at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.events.errors import DamagedLog, LittleTownError
from littletown.events.records import Receipt
from littletown.services.audit.auditor import Evidence, check_log, examine
from littletown.services.audit.histories import Histories, trail_of
from littletown.services.audit.report import Note, Report, refused
from littletown.services.audit.seats import Pins
from littletown.services.files.disk import naming
from littletown.services.files.exports import check_uncut
from littletown.services.files.games import FoundGame, games_in_file
from littletown.services.runtime.workers import cores, in_order

Source = tuple[str, bytes | None]
"""A name with an export's bytes, or with None the path of a file of games."""
_Task = FoundGame | str
"""A game, or the path of a small file, which the worker reads itself."""
_Audited = tuple[Report, bytes]
"""A report, and the trail of a log that a key has sealed."""

# Starting the workers takes as long as about this many audits.
_GAMES_WORTH_WORKERS = 96
_CHUNK_GAMES = 16
_CHUNK_BYTES = 4 * 1024 * 1024
_SMALL_FILE_BYTES = 512 * 1024
_SCORESHEET = Note(
    "scoresheet",
    "It is a scoresheet: its moves are legal, but nothing shows that they were played.",
)


def audit_all(
    sources: Iterable[Source],
    *,
    receipts: Sequence[Receipt] = (),
    keys: Sequence[str] = (),
    players: Pins | None = None,
    histories: Histories | None = None,
    jobs: int | None = None,
) -> Iterator[Report]:
    """A report for each game, in their order. By default it uses every core.

    A pin in `players` binds each game that has a seat of that name. With `histories`, a log fails
    if it parts from an earlier one that has its id and is sealed by its key.
    """
    for report, trail in _audit_each(sources, Evidence.of(receipts, keys, players), jobs):
        yield report if histories is None else _compared(report, trail, histories)


def _audit_each(
    sources: Iterable[Source], evidence: Evidence, jobs: int | None
) -> Iterator[_Audited]:
    jobs = min(jobs or cores(), cores())
    chunks = _chunks(_tasks(sources))
    first = list(islice(chunks, _GAMES_WORTH_WORKERS // _CHUNK_GAMES))
    if jobs > 1 and len(first) == _GAMES_WORTH_WORKERS // _CHUNK_GAMES:
        work = partial(_audit_chunk, evidence)
        yield from in_order(jobs, work, chain(first, chunks), ahead=2 * jobs, spawn=True)
    else:
        for chunk in chain(first, chunks):
            yield from _audit_chunk(evidence, chunk)


def _compared(report: Report, trail: bytes, histories: Histories) -> Report:
    if not (report.game and report.key):
        return report
    other = histories.add(report.game, report.key, report.source, trail)
    if other is None or other.parts_at is None:
        return report
    cause = (
        f"it differs from that record in {other.source}, and the key {report.key} sealed both: "
        f"the referee has signed two histories of game {report.game}"
    )
    error = DamagedLog("two-histories", cause).in_record(other.parts_at)
    return replace(refused(error, report.source), game=report.game, receipts=report.receipts)


def audited_log(game: FoundGame, *, unsealed_ok: bool = False) -> Log:
    """The log of a game that is to be stored or played again. It raises if the audit fails."""
    with naming(game.name):
        log = game.log()
        if not unsealed_ok:
            check_uncut(log.table)
        check_log(log)
    return log


def _audit_game(game: FoundGame, evidence: Evidence) -> _Audited:
    try:
        if game.is_scoresheet and game.data.strip():
            warnings: list[str] = []
            report = examine(game.log(warnings.append), evidence)[0]
            return _of_scoresheet(report, game.name, warnings), b""
        report, hashes = examine(game.data, evidence)
    except LittleTownError as error:
        return refused(error, game.name), b""
    failure = report.failure
    if failure and failure.line:
        failure = replace(failure, line=game.lines_before + failure.line)
    return replace(report, source=game.name, failure=failure), trail_of(
        hashes if report.key else ()
    )


def _of_scoresheet(report: Report, name: str, warnings: list[str]) -> Report:
    """A scoresheet's chain and seal were made while reading it, so they prove nothing."""
    if report.failure:
        return replace(report, source=name, failure=replace(report.failure, line=None))
    causes = (warning.removeprefix(f"Warning: {name}: ") for warning in warnings)
    gaps = (Note("incomplete-sheet", f"That the sheet is complete: {cause}.") for cause in causes)
    return replace(
        report,
        source=name,
        proved=tuple(note for note in report.proved if note.code not in ("chain", "pack")),
        not_proved=(_SCORESHEET, *gaps, *report.not_proved),
    )


def _tasks(sources: Iterable[Source]) -> Iterator[_Task]:
    """A large file is split here, so that its games are spread over the workers."""
    for name, data in sources:
        if data is not None:
            yield FoundGame("", data, name)
        elif os.path.isfile(name) and os.path.getsize(name) <= _SMALL_FILE_BYTES:  # noqa: PTH113, PTH202
            yield name
        else:
            yield from games_in_file(name)


def _chunks(tasks: Iterable[_Task]) -> Iterator[list[_Task]]:
    chunk: list[_Task] = []
    size = 0
    for task in tasks:
        chunk.append(task)
        if isinstance(task, FoundGame) and isinstance(task.content, bytes):
            size += len(task.content)
        if len(chunk) == _CHUNK_GAMES or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _audit_chunk(evidence: Evidence, chunk: list[_Task]) -> list[_Audited]:
    return [
        _audit_game(game, evidence)
        for task in chunk
        for game in (games_in_file(task) if isinstance(task, str) else [task])
    ]
