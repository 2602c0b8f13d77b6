"""Making a tournament's next record, and replaying its log with every check."""

from collections.abc import Iterable

import msgspec

from littletown.aggregate.rules import RULES
from littletown.aggregate.tournament.decide import check, check_opening, tournament_id
from littletown.aggregate.tournament.state import REGULATIONS, Tournament
from littletown.events.canonical import encode
from littletown.events.errors import DamagedLog, InvalidInput, LittleTownError
from littletown.events.formats import check_version, with_format
from littletown.events.records import FIRST_PREV
from littletown.events.tournament import (
    TOURNAMENT_FORMATS,
    Opened,
    Paired,
    TournamentBody,
    TournamentRecord,
    formats_for,
    read_tournament_record,
)


def first_record(opened: Opened, time: int, command: str = "") -> tuple[TournamentRecord, bytes]:
    check_opening(opened)
    id = tournament_id(opened.name)
    return _readable(TournamentRecord(id, 0, time, command, FIRST_PREV, opened), 0)


def next_record(
    tournament: Tournament, body: TournamentBody, time: int, command: str = ""
) -> tuple[TournamentRecord, bytes]:
    # A pairing by rule comes from `pair_round`, and checking it would only work it out again.
    if not isinstance(body, Paired) or body.by_hand:
        check(tournament, body)
    record = TournamentRecord(
        tournament.id, tournament.length, time, command, tournament.head, body
    )
    return _readable(record, tournament.format)


def replay(lines: Iterable[bytes]) -> Tournament:
    """Check the chain and decide every record again. `DamagedLog.seq` is the first bad one."""
    tournament = None
    for seq, line in enumerate(lines):
        try:
            record, canonical = read_tournament_record(line)
            _check_link(record, seq, tournament)
            if tournament is not None:
                check(tournament, record.body)
                tournament.evolve(record, canonical)
            else:
                tournament = Tournament(record, canonical)
        except DamagedLog as error:
            raise error.at(seq) from None
        except LittleTownError as error:
            raise DamagedLog(error.code, error.message).at(seq) from None
    if tournament is None:
        raise DamagedLog("empty", "it has no records").at(0)
    return tournament


def _check_link(record: TournamentRecord, seq: int, tournament: Tournament | None) -> None:
    if tournament is not None:
        id, prev = tournament.id, tournament.head
    elif isinstance(record.body, Opened):
        # The versions come first, since a newer one may allow terms that this release refuses.
        check_version("format", record.body.format, len(TOURNAMENT_FORMATS))
        check_version("pairing", record.body.pairing, max(REGULATIONS))
        check_version("rules", record.body.terms.rules, max(RULES))
        check_opening(record.body)
        id, prev = tournament_id(record.body.name), FIRST_PREV
    else:
        raise DamagedLog("not-opened", "the log does not begin with the tournament's opening")
    for field, expected, found in (
        ("seq", seq, record.seq),
        ("tournament", id, record.tournament),
        ("prev", prev, record.prev),
    ):
        if found != expected:
            raise DamagedLog("broken-chain", f"its {field} should be {expected}, and is {found}")


def _readable(record: TournamentRecord, format: int) -> tuple[TournamentRecord, bytes]:
    """Decodes the record again, as only decoding checks its fields and a bad one ruins the log."""
    line = encode(with_format(formats_for(record.body), record, format))
    try:
        return msgspec.json.decode(line, type=TournamentRecord), line
    except msgspec.ValidationError as error:
        raise InvalidInput("bad-value", f"this can't be recorded: {error}") from None
