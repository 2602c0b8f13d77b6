"""`littletown verify`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from littletown.cli.progress import showing_progress
from littletown.cli.session import JsonOption, tell, with_referee
from littletown.events.errors import DamagedLog, InvalidInput, NotFound
from littletown.services.files.disk import is_file_or_folder

if TYPE_CHECKING:
    from littletown.events.records import Receipt
    from littletown.events.tournament import TournamentReceipt
    from littletown.services.audit import Report
    from littletown.services.audit.batch import Source
    from littletown.services.audit.histories import Histories
    from littletown.services.audit.seats import Pins
    from littletown.services.referee import Referee
    from littletown.services.tournaments.report import ArchiveReport

_FILES_WORTH_A_BAR = 50
_LINES_AT_ONCE = 16


def verify(
    games: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GAME", help="Ids, logs, scoresheets, folders of them, tournament archives."
        ),
    ] = None,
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
    pinned_players: Annotated[
        list[str] | None,
        typer.Option(
            "--player",
            metavar="ID=KEY",
            help="The public key that must have signed every act of the player with this id. "
            "NAME=KEY binds only seats of that name. Repeatable.",
        ),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many cores to use. By default, all.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Audit games: decide every move again, and say what is proved and what is not.

    With no game, it checks two or more files of receipts against each other.
    """
    if not games and len(receipt_files or ()) < 2:
        raise typer.BadParameter("name a game, or give --receipt twice", param_hint="GAME...")
    from littletown.cli.verdicts import JsonVerdicts, Verdicts
    from littletown.services.audit.batch import audit_all
    from littletown.services.audit.histories import Histories
    from littletown.services.audit.keys import read_public_keys
    from littletown.services.audit.receipts import receipt_failures
    from littletown.services.audit.report import refused
    from littletown.services.audit.seats import read_pins
    from littletown.services.files.walk import AuditInputs, no_games

    receipts, of_events = _read_receipts(receipt_files or ())
    keys = [key for given in pinned or () for key in read_public_keys(given)]
    players, games = read_pins(pinned_players or ()), games or []
    evidence = [*map(str, receipt_files or ()), *(pinned or ())]
    evidence += [pin.rpartition("=")[2] for pin in pinned_players or ()]
    found = AuditInputs(filter(is_file_or_folder, games), evidence)
    ids = [game for game in games if not is_file_or_folder(game)]
    stored, missing = with_referee(lambda referee: _load(referee, ids)) if ids else ([], [])
    sources: list[Source] = [*stored, *((path, None) for path in found.files)]
    failed = [refused(no_games(), root) for root in found.empty] + missing
    alone = len(found.empty) + len(ids) + len(found.files) + len(found.archives) == 1
    with closing(Histories()) as histories:
        audits = audit_all(
            sources, receipts=receipts, keys=keys, players=players, histories=histories, jobs=jobs
        )
        reports = chain(failed, _with_progress(audits, len(sources)))
        # Only reading a file shows whether it holds several games.
        first = list(islice(reports, 2 if alone else 0))
        verdicts = (JsonVerdicts if json else Verdicts)(
            receipts if games else (), players, alone=alone and len(first) < 2
        )
        for report in chain(first, reports, receipt_failures(receipts, keys, alone=not games)):
            verdicts.game(report)
        if not (games or of_events or verdicts.tally):
            verdicts.receipts_agree(receipts)
        checked = set[str | None]()
        for path in found.archives:
            from littletown.services.tournaments.archive_audit import verify_archive

            archive = verify_archive(
                Path(path), receipts=[*receipts, *of_events], keys=keys, players=players, jobs=jobs
            )
            checked.add(archive.tournament)
            if archive.ok and (players or not alone):
                archive, inside = _cross_checked(archive, players, histories, jobs)
                archive = verdicts.match_archive(archive, inside)
            verdicts.archive(archive)
        for id in sorted({receipt.tournament for receipt in of_events} - checked):
            verdicts.game(refused(_no_archive(id), "--receipt"))
    if not verdicts.close(found.skipped):
        if not sys.stdout.isatty():
            sys.stdout.flush()
            tell("littletown: the audit failed; the report says why")
        raise typer.Exit(1)


def _read_receipts(paths: Sequence[Path]) -> "tuple[list[Receipt], list[TournamentReceipt]]":
    """Those of games, and those of tournaments. Each file holds one kind."""
    of_games: list[Receipt] = []
    of_events: list[TournamentReceipt] = []
    for path in paths:
        from littletown.services.audit import read_receipts
        from littletown.services.tournaments.receipts import read_tournament_receipts

        if found := read_tournament_receipts(path):
            of_events += found
        else:
            of_games += read_receipts(path)
    return of_games, of_events


def _no_archive(tournament: str) -> NotFound:
    cause = f"a receipt is for the tournament {tournament}, whose archive was not given"
    return NotFound("no-archive", cause)


def _cross_checked(
    archive: "ArchiveReport", players: "Pins", histories: "Histories", jobs: int | None
) -> "tuple[ArchiveReport, list[Report]]":
    """The archive's report with what the pins and the other files show, and its games' reports."""
    from msgspec.structs import replace

    from littletown.services.audit import Note, Report
    from littletown.services.audit.archives import compare_archive, own_words, recheck_games
    from littletown.services.tournaments.report import ArchiveProblem

    path = Path(archive.source)
    games = recheck_games(path, players, histories, jobs)
    found = [compare_archive(path, archive.tournament or "", histories), *games, *own_words(games)]
    problems = tuple(
        ArchiveProblem(failure.code, str(failure), each.source, failure.seq)
        for each in found
        if isinstance(each, Report) and (failure := each.failure)
    )
    if problems:
        failed = replace(archive, ok=False, status="failed", proved=(), not_proved=())
        return replace(failed, problems=problems), games
    notes = [each for each in found if isinstance(each, Note)]
    return replace(archive, proved=(*archive.proved, *notes)), games


def _with_progress(reports: Iterator["Report"], total: int) -> Iterator["Report"]:
    if total < _FILES_WORTH_A_BAR:
        yield from reports
        return
    done = 0
    with showing_progress() as progress:
        while some := list(islice(reports, _LINES_AT_ONCE)):
            if sys.stdout.isatty():
                progress.clear()
            yield from some
            done += len(some)
            progress("", done, max(done, total))


async def _load(referee: "Referee", ids: Sequence[str]) -> "tuple[list[Source], list[Report]]":
    """The exports of stored games, and a report for each id that gives none."""
    from littletown.services.audit.report import refused
    from littletown.services.files.exports import write_export
    from littletown.services.referee.operator import load_for_audit

    stored: list[Source] = []
    missing = []
    for id in ids:
        try:
            log = await load_for_audit(referee, id)
            stored.append((log.id, write_export(log)))
        except (DamagedLog, InvalidInput, NotFound) as error:
            missing.append(refused(error, id))
    return stored, missing
