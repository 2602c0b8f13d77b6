"""The games of an archive: each passes its audit, and is the one that its table counts."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from littletown.aggregate.tournament.state import Tournament
from littletown.aggregate.tournament.table import RoundTable
from littletown.aggregate.tournament.table_games import check_game, conduct
from littletown.events import limits
from littletown.events.errors import DamagedLog, LittleTownError
from littletown.events.records import Created, Receipt
from littletown.events.tournament import Conduct, GameResult
from littletown.services.audit import Report
from littletown.services.audit.batch import audit_all
from littletown.services.audit.report import refused
from littletown.services.audit.seats import Pins
from littletown.services.files.archive import Archive, game_member
from littletown.services.files.exports import open_export
from littletown.services.tournaments.report import ArchiveProblem


def audit_games(
    archive: Archive,
    tournament: Tournament,
    receipts: Sequence[Receipt],
    keys: Collection[str],
    players: Pins | None,
    jobs: int | None,
) -> tuple[list[Report], list[ArchiveProblem]]:
    reports: dict[str, Report] = {}
    starts: dict[str, Created] = {}
    conducts: dict[str, tuple[Conduct, ...]] = {}

    def sources() -> Iterator[tuple[str, bytes]]:
        for game in tournament.archived_games():
            try:
                data = archive.read(game_member(game), limits.GAME_FILE_BYTES)
            except DamagedLog as error:
                reports[game] = refused(error)
                continue
            if created := _first_record(data):
                starts[game] = created
            if tournament.regulations.records_conduct:
                conducts[game] = _conduct(data)
            yield game, data

    for report in audit_all(
        sources(), receipts=receipts, keys=sorted(keys), players=players, jobs=jobs
    ):
        reports[report.source] = replace(report, proved=(), not_proved=())

    problems = []
    for table in tournament.tables():
        for counted in table.archived:
            report, file = reports[counted.game], game_member(counted.game)
            if failure := report.failure:
                problems.append(ArchiveProblem(failure.code, str(failure), file, failure.seq))
                continue
            created = starts[counted.game]
            try:
                check_game(tournament, table, counted.game, created)
                _check_counted(table, counted, report)
                if conducts.get(counted.game, ()) != counted.conduct:
                    cause = f"its players did not do what is recorded for {table}"
                    raise DamagedLog("wrong-result", cause)
                if starts.get(table.games[0], created).secret != created.secret:
                    raise DamagedLog("wrong-game", f"it has another deal than the rest of {table}")
            except DamagedLog as error:
                problems.append(ArchiveProblem(error.code, error.message, file))
    return list(reports.values()), problems


def _first_record(data: bytes) -> Created | None:
    """None for a game that can't be read. Its audit reports the cause."""
    try:
        body = next(open_export(data).records)[0].body
    except LittleTownError:
        return None
    return body if isinstance(body, Created) else None


def _conduct(data: bytes) -> tuple[Conduct, ...]:
    """Nothing for a game that can't be read. Its audit reports the cause."""
    try:
        return conduct(record for record, _ in open_export(data).records)
    except (LittleTownError, LookupError):
        return ()


def _check_counted(table: RoundTable, counted: GameResult, report: Report) -> None:
    ending = "finished" if counted.results else "aborted"
    if report.status != ending or report.forks or report.key is None:
        raise DamagedLog("wrong-game", f"it is not a whole, signed game, and {table} counts it")
    if (report.game, report.head) != (counted.game, counted.hash):
        raise DamagedLog("wrong-game", f"it is not the log that was counted for {table}")
    if report.results != counted.results:
        raise DamagedLog("wrong-result", f"it did not end with the result counted for {table}")
