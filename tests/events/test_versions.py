import json
import zipfile

import pytest
from msgspec import inspect

from littletown.events import Record, limits
from littletown.events.canonical import read_record
from littletown.events.errors import DamagedLog
from littletown.events.records import GAME_FORMATS, Signature, Voucher
from littletown.events.tournament import (
    TOURNAMENT_FORMATS,
    Conduct,
    Entrant,
    GameResult,
    Terms,
    TournamentRecord,
    read_tournament_record,
)
from tests.games import DATA

# `formats_for` asks for format 2 where one of these is used.
INSIDE_TOURNAMENT_BODIES = {
    (Entrant, "player"),
    (Terms, "check_in"),
    (Terms, "rules"),
    (GameResult, "conduct"),
}


def a_games_first_record():
    return (DATA / "logs" / "unfinished.jsonl").read_bytes().splitlines()[1]


def a_tournaments_first_record():
    with zipfile.ZipFile(DATA / "tournaments" / "format-1.zip") as archive:
        return archive.read("tournament.jsonl").splitlines()[0]


@pytest.mark.parametrize(
    ("read", "first"),
    [(read_record, a_games_first_record), (read_tournament_record, a_tournaments_first_record)],
)
@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"format": True}, "bad-version", "its format version is not a whole number"),
        ({"format": "1"}, "bad-version", "its format version is not a whole number"),
        ({"format": 9, "more": 1}, "newer-format", "format version 9, and this one reads up to"),
        ({"kind": "traded"}, "newer-format", "written by a newer littletown"),
        ({"more": 1}, "bad-record", "unknown field `more`"),
    ],
)
def test_games_and_tournaments_explain_a_record_alike(read, first, change, code, words):
    record = json.loads(first())
    record["body"] |= change
    with pytest.raises(DamagedLog, match=words) as refused:
        read(json.dumps(record).encode())
    assert refused.value.code == code


def shape(*roots):
    """Every field that a stored record can have, at any depth, with its struct's name."""
    found, waiting = set(), list(inspect.multi_type_info(roots))
    while waiting:
        info = waiting.pop()
        if isinstance(info, inspect.StructType):
            found |= {(info.cls, field.name) for field in info.fields}
            waiting += [field.type for field in info.fields]
        waiting += getattr(info, "types", ())
        waiting += [getattr(info, a) for a in ("item_type", "value_type") if hasattr(info, a)]
    return found


@pytest.mark.parametrize(
    ("record", "formats", "count"),
    [(Record, GAME_FORMATS, 119), (TournamentRecord, TOURNAMENT_FORMATS, 57)],
)
def test_no_field_joins_format_1(record, formats, count):
    """A new field or kind of record must be listed in a later format, or old readers break."""
    added = {field for format in formats.values() for field in format.fields}
    kinds = {kind for format in formats.values() for kind in format.kinds}
    kinds |= {Signature, Voucher, Conduct}  # Only fields of format 2 lead to them.
    added |= INSIDE_TOURNAMENT_BODIES
    assert len({field for field in shape(record) - added if field[0] not in kinds}) == count


def test_the_limits_that_stored_logs_are_read_by_never_change():
    texts = limits.NAME_LENGTH, limits.MOVE_LENGTH, limits.REASON_LENGTH, limits.NONCE_LENGTH
    assert (*texts, limits.BOT_LENGTH) == (40, 400, 400, 128, 200)
    assert (limits.RECORDS, limits.NESTING) == (10_000, 32)
    assert (limits.ENTRANTS, limits.SWISS_ROUNDS, limits.TOURNAMENT_POINTS) == (1024, 50, 10**6)
    assert (limits.GAME_FILE_BYTES, limits.TOURNAMENT_LOG_BYTES) == (2**25, 2**28)
    assert limits.VOUCHERS == 16
    assert limits.CHECK_IN_MS == limits.ADDED_TIME_MS == 365 * 24 * 3600 * 1000
    assert (limits.METADATA_ITEMS, limits.METADATA_KEY_LENGTH) == (16, 40)
    assert limits.METADATA_VALUE_LENGTH == 200
    assert limits.ARCHIVE_BYTES == 2**30
