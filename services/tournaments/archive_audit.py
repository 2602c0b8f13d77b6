"""The audit of a tournament's archive. It needs no server, and trusts nothing in the file."""

import io
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import msgspec

from littletown.aggregate.tournament.chain import replay
from littletown.aggregate.tournament.state import Tournament
from littletown.events import limits
from littletown.events.canonical import canonical_json, digest
from littletown.events.errors import DamagedLog, LittleTownError, quoted
from littletown.events.formats import check_version
from littletown.events.records import Receipt
from littletown.events.tournament import (
    TOURNAMENT_FORMATS,
    TournamentReceipt,
    read_tournament_record,
)
from littletown.projections.standings import Standing, standings
from littletown.services.audit.keys import is_signed
from littletown.services.audit.seats import Pins
from littletown.services.files.archive import (
    LOG,
    MANIFEST,
    STANDINGS,
    Archive,
    Manifest,
    game_member,
    open_archive,
)
from littletown.services.files.decoding import decode_text
from littletown.services.tournaments.game_audit import audit_games
from littletown.services.tournaments.receipts import check_receipts
from littletown.services.tournaments.report import ArchiveProblem, ArchiveReport, passed

_MOST_PROBLEMS = 20
_LONGEST_RECORD = 4 * 1024 * 1024


def verify_archive(
    path: Path,
    *,
    receipts: Iterable[Receipt | TournamentReceipt] = (),
    keys: Iterable[str] = (),
    players: Pins | None = None,
    jobs: int | None = 1,
) -> ArchiveReport:
    """Audits every game, and recomputes every pairing and the standings.

    No fault in the file raises. With `keys`, the archive and each of its games must be signed by
    one of them. `receipts` may be of its games or of its own log. A pin in `players` binds each
    game with a seat of that name. `jobs` of None is one for each core.
    """
    pinned = frozenset(key.strip().lower() for key in keys)
    given = tuple(receipts)
    of_games = [each for each in given if isinstance(each, Receipt)]
    part = None
    try:
        with open_archive(path) as archive:
            part = MANIFEST
            manifest = _signed_manifest(archive, pinned)
            part = LOG
            tournament = _replayed(archive, manifest)
            of_log = _agreed_receipts(archive, manifest, given, pinned)
            reports, problems = audit_games(archive, tournament, of_games, pinned, players, jobs)
            problems += [*_wrong_standings(archive, tournament), *_stray_files(archive, tournament)]
    except LittleTownError as error:
        # A crashed worker is no fault of the archive, so it must not fail the audit.
        if error.code == "worker-lost":
            raise
        return ArchiveReport(
            source=str(path), ok=False, status="failed", problems=(_problem(error, part),)
        )

    report = ArchiveReport(
        source=str(path),
        ok=False,
        status="failed",
        tournament=tournament.id,
        name=tournament.name,
        rounds=len(tournament.rounds),
        games=len(reports),
        key=manifest.key,
        pinned=manifest.key in pinned,
        receipts=tuple(receipt for report in reports for receipt in report.receipts),
        tournament_receipts=of_log,
        problems=tuple(problems[:_MOST_PROBLEMS]),
    )
    return report if problems else passed(report, tournament, reports)


def _problem(error: LittleTownError, file: str | None) -> ArchiveProblem:
    seq = error.seq if isinstance(error, DamagedLog) else None
    return ArchiveProblem(error.code, error.message, file, seq)


def _text(archive: Archive, name: str) -> str:
    return decode_text(archive.read(name, _LONGEST_RECORD))


def _signed_manifest(archive: Archive, keys: Collection[str]) -> Manifest:
    text = canonical_json(_text(archive, MANIFEST).encode())
    try:
        loose = msgspec.json.decode(text, type=dict[str, object])
        check_version("tournament format", loose.get("format"), len(TOURNAMENT_FORMATS))
        manifest = msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise DamagedLog("bad-manifest", quoted(str(error), 160)[1:-1]) from None
    if not is_signed(manifest.key, manifest.signature or "", manifest.message):
        raise DamagedLog("bad-signature", "its signature does not match: it was changed")
    if keys and manifest.key not in keys:
        raise DamagedLog("wrong-key", f"it is signed by {manifest.key}, a key that you didn't pin")
    return manifest


def _replayed(archive: Archive, manifest: Manifest) -> Tournament:
    try:
        tournament = replay(_lines(archive.read(LOG, limits.TOURNAMENT_LOG_BYTES)))
    except DamagedLog as error:
        if error.seq is not None:
            error.message = f"record {error.seq}: {error.message}"
        raise
    if tournament.length != manifest.records:
        cause = f"it has {tournament.length} records, and the referee signed for {manifest.records}"
        raise DamagedLog("wrong-end", cause)
    if (tournament.id, tournament.head) != (manifest.tournament, manifest.head):
        cause = "it is not the log that the referee signed: a record was changed"
        raise DamagedLog("wrong-end", cause)
    if tournament.format != manifest.format:
        cause = f"it is format {tournament.format}, and the manifest states {manifest.format}"
        raise DamagedLog("wrong-format", cause)
    return tournament


def _agreed_receipts(
    archive: Archive,
    manifest: Manifest,
    given: Iterable[Receipt | TournamentReceipt],
    keys: Collection[str],
) -> tuple[TournamentReceipt, ...]:
    """The receipts that are for this tournament's log. It raises if the log contradicts one."""
    ours = {
        each
        for each in given
        if isinstance(each, TournamentReceipt) and each.tournament == manifest.tournament
    }
    receipts = tuple(sorted(ours, key=lambda each: (each.seq, each.signature)))
    if receipts:
        lines = _lines(archive.read(LOG, limits.TOURNAMENT_LOG_BYTES))
        hashes = [digest(read_tournament_record(line)[1]) for line in lines]
        check_receipts(receipts, hashes, keys, manifest.key)
    return receipts


def _lines(data: bytes) -> Iterator[bytes]:
    file = io.BytesIO(data.removeprefix(b"\xef\xbb\xbf"))
    blank = 0
    while line := file.readline(_LONGEST_RECORD):
        blank = 0 if line.strip() else blank + 1
        if len(line) == _LONGEST_RECORD or blank > limits.RECORDS:
            raise DamagedLog("too-large", f"a record is over {_LONGEST_RECORD >> 20} MiB, or blank")
        if not blank:
            yield line.strip()


def _stray_files(archive: Archive, tournament: Tournament) -> Iterator[ArchiveProblem]:
    """Files that the log doesn't name. They fail the audit, as a reader might trust them."""
    known = {MANIFEST, LOG, STANDINGS, *map(game_member, tournament.archived_games())}
    for name in sorted(archive.members.keys() - known):
        yield ArchiveProblem(
            "stray-file", "the tournament has no such file", quoted(name, 100)[1:-1]
        )


def _wrong_standings(archive: Archive, tournament: Tournament) -> Iterator[ArchiveProblem]:
    try:
        text = _text(archive, STANDINGS)
        stated = msgspec.json.decode(text, type=list[Standing])
        if set(json.loads(text, object_pairs_hook=len)) - {len(Standing.__struct_fields__)}:
            raise DamagedLog("duplicate-key", "a row has a key twice")
    except (msgspec.DecodeError, ValueError) as error:
        yield ArchiveProblem("bad-standings", quoted(str(error), 160)[1:-1], STANDINGS)
    except LittleTownError as error:
        yield _problem(error, STANDINGS)
    else:
        for row, (expected, found) in enumerate(zip_longest(standings(tournament), stated), 1):
            if expected != found:
                cause = f"row {row} does not follow from the log: {_difference(expected, found)}"
                yield ArchiveProblem("wrong-standings", cause, STANDINGS)
                return


def _difference(expected: Standing | None, found: Standing | None) -> str:
    if expected is None or found is None:
        return "it is missing" if expected else "it is one too many"
    pairs = ((f, getattr(expected, f), getattr(found, f)) for f in Standing.__struct_fields__)
    field, one, other = next(pair for pair in pairs if pair[1] != pair[2])
    return f"its {field} should be {quoted(str(one))}, and is {quoted(str(other))}"
