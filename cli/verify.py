"""`littletown verify`."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.progress import showing_progress
from littletown.cli.session import JsonOption, is_file, tell, with_referee
from littletown.events.errors import DamagedLog, InvalidInput, NotFound

if TYPE_CHECKING:
    from littletown.services.audit import Report
    from littletown.services.audit.batch import Source
    from littletown.services.referee import Referee

_WORTH_A_BAR = 50
_LINES_AT_ONCE = 16


def verify(
    games: Annotated[
        list[str],
        typer.Argument(
            metavar="GAME...", help="Ids, logs, scoresheets, folders of them, tournament archives."
        ),
    ],
    receipt_files: Annotated[
        list[Path] | None,
        typer.Option(
            "--receipt", metavar="FILE", help="Receipts that the logs must agree with. Repeatable."
        ),
    ] = None,
    pinned: Annotated[
        list[str] | None,
        typer.Option(
            "--key",
            metavar="KEY",
            help="The public key, or a file of keys, that must have signed. Repeatable.",
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many cores to use. By default, all.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Audit games: decide every move again, and say what is proved and what is not."""
    from littletown.cli.verdicts import JsonVerdicts, Verdicts
    from littletown.services.audit import read_receipts
    from littletown.services.audit.batch import audit_all
    from littletown.services.audit.keys import read_public_keys

    receipts = [receipt for path in receipt_files or () for receipt in read_receipts(path)]
    keys = [key for given in pinned or () for key in read_public_keys(given)]
    work = _Work(games, [*map(str, receipt_files or ()), *(pinned or ())])
    verdicts = (JsonVerdicts if json else Verdicts)(receipts, alone=work.count == 1)
    for report in work.refusals:
        verdicts.game(report)
    reports = audit_all(work.sources(), receipts=receipts, keys=keys, jobs=jobs)
    for report in _with_progress(reports, work.count - len(work.refusals) - len(work.archives)):
        verdicts.game(report)
    for path in work.archives:
        from littletown.services.tournaments.archive_audit import verify_archive

        verdicts.archive(verify_archive(Path(path), receipts=receipts, keys=keys, jobs=jobs))
    if not verdicts.close(work.skipped):
        if not sys.stdout.isatty():
            sys.stdout.flush()
            tell("littletown: the audit failed; the report says why")
        raise typer.Exit(1)


def _with_progress(reports: Iterator["Report"], total: int) -> Iterator["Report"]:
    if total < _WORTH_A_BAR:
        yield from reports
        return
    done = 0
    with showing_progress() as progress:
        while some := list(islice(reports, _LINES_AT_ONCE)):
            if sys.stdout.isatty():
                progress.clear()
            yield from some
            done += len(some)
            progress("", done, total)


class _Work:
    """All that the arguments name. Folders are walked twice, so that no list of them is kept."""

    def __init__(self, games: Sequence[str], evidence: Sequence[str]) -> None:
        from littletown.services.audit.report import refused

        self._evidence = {os.path.realpath(path) for path in evidence}
        self._paths = [game for game in games if is_file(game) or os.path.isdir(game)]  # noqa: PTH112
        self._stored: list[Source] = []
        self.refusals: list[Report] = []
        self.archives: list[str] = []
        self.skipped: list[str] = []
        self.count = 0
        for given in self._paths:
            before = self.count
            for path in self._files(given, self.skipped):
                self.count += 1
                if _is_archive(path):
                    self.archives.append(path)
            if self.count == before:
                self.count += 1
                self.refusals.append(refused(NotFound("no-games", "it holds no game"), given))
        paths = set(self._paths)
        if ids := [game for game in games if game not in paths]:
            self.count += len(ids)
            with_referee(lambda referee: self._load(referee, ids))

    def sources(self) -> "Iterator[Source]":
        yield from self._stored
        archives = set(self.archives)
        for given in self._paths:
            for path in self._files(given, []):
                if path not in archives:
                    yield path, None

    def _files(self, given: str, skipped: list[str]) -> Iterator[str]:
        from littletown.services.files.folders import games_in

        if not os.path.isdir(given):  # noqa: PTH112
            yield given
            return
        for path in games_in(given, skipped.append):
            if not self._evidence or os.path.realpath(path) not in self._evidence:
                yield path

    async def _load(self, referee: "Referee", ids: Sequence[str]) -> None:
        from littletown.services.audit.report import refused
        from littletown.services.files.exports import write_export

        for id in ids:
            try:
                log = await referee.load(await referee.store.find(id))
                if log.table.status == "finished":
                    # A referee may have been stopped between the last move and the seal.
                    log = await referee.settle(log.id)
                self._stored.append((log.id, write_export(log)))
            except (DamagedLog, InvalidInput, NotFound) as error:
                self.refusals.append(refused(error, id))


def _is_archive(path: str) -> bool:
    from littletown.services.files.archive import is_archive

    return is_archive(Path(path))
