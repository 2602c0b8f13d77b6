import json
import zipfile

import pytest

from littletown.events.canonical import read_record
from littletown.events.errors import DamagedLog
from littletown.events.tournament import read_tournament_record
from tests.games import DATA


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
        ({"format": 2, "more": 1}, "newer-format", "format version 2, and this one reads up to 1"),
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
