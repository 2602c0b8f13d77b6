"""Files that were saved anew pass. Anything else is refused, and nothing crashes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events import limits
from littletown.events.errors import DamagedLog, InvalidInput, InvalidMove, NewerFormat
from littletown.events.facts import Fact
from littletown.events.goods import RESOURCES
from littletown.events.notation import FORMS, parse_move
from littletown.projections.difference import difference
from littletown.projections.feed import events
from littletown.services.audit import audit
from littletown.services.audit.receipts import receipts_in
from littletown.services.files.exports import is_export, read_export, write_export
from tests.services.audit.forging import KEY, STORED, forged, opened, receipt_for, stored

DATA = stored("clocked")
TEXT = DATA.decode()
MIB = 1024 * 1024


def dumped(**options):
    values = [
        json.loads(line, object_pairs_hook=lambda p: dict(p[::-1])) for line in DATA.splitlines()
    ]
    return "".join(json.dumps(value, **options) + "\n" for value in values)


RESAVED = {
    "spaces, key order and escapes": dumped().encode(),
    "indented": dumped(indent=2, ensure_ascii=False).encode(),
    "tabs in UTF-16 with CRLF": dumped(indent="\t").replace("\n", "\r\n").encode("utf-16"),
    "CRLF": DATA.replace(b"\n", b"\r\n"),
    "CR": DATA.replace(b"\n", b"\r"),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16 without a mark": TEXT.encode("utf-16-be"),
    "UTF-32": TEXT.encode("utf-32"),
    "blank lines": b"\n \n" + DATA.replace(b"\n", b" \t\n\n  "),
    "no line ends": DATA.replace(b"\n", b""),
    "no last line end": DATA.rstrip(),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_log_that_was_only_saved_anew_is_the_same_log(how):
    assert is_export(RESAVED[how])
    assert audit(RESAVED[how]) == audit(DATA)
    assert write_export(read_export(RESAVED[how])) == DATA


def test_a_log_saved_in_windows_1252_is_the_same_log():
    data = stored("unfinished")
    assert write_export(read_export(data.decode().encode("cp1252"))) == data


def test_a_failure_in_an_indented_file_names_the_line_where_its_record_starts():
    lines = dumped(indent=2).replace('"seq": 7,', '"seq": 8,').splitlines()
    starts = [number for number, line in enumerate(lines, 1) if line == "{"]
    failure = audit("\n".join(lines).encode()).failure
    assert (failure.seq, failure.line) == (7, starts[8])


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (b'"seq":3,', b'"seq":3,"seq":3,', "duplicate-key"),
        (b'"seq":3,', b'"s\\u0065q":9,"seq":3,', "duplicate-key"),
        (b'"toll":1', b'"toll":9,"toll":1', "duplicate-key"),
        (b'"seq":3,', b'"seq":3,"note":"",', "bad-record"),
        (b'{"format":1,', b'{"format":1,"note":"",', "bad-pack"),
        (b'"waits":true', b'"seed":null,"waits":true', "not-canonical"),
        (b'"seq":3,', b'"seq":3.0,', "bad-number"),
        (b'"seq":3,', b'"seq":3e0,', "bad-number"),
        (b'"seq":3,', b'"seq":NaN,', "bad-number"),
        (b'"seq":3,', b'"seq":' + b"9" * 100_000 + b",", "bad-number"),
        (b'"toll":1', b'"toll":1.0', "bad-number"),
        (b'"plum"', b'"\\ud800"', "not-json"),
        (b'"plum"', b'"pl\xffm"', "wrong-actor"),
        (b'"plum"', b"[" * 33 + b"]" * 33, "too-deep"),
        (b'"plum"', b"[" * 100_000 + b"]" * 100_000, "too-deep"),
        (b'{"format":1,', b'{"format":3,', "newer-format"),
        (b'"rules":1', b'"rules":2', "newer-format"),
        (b'"faulted"', b'"traded"', "newer-format"),
        (b'"withdrew"', b'"retired"', "newer-format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_readers_could_take_in_two_ways_is_refused(old, new, code):
    failure = audit(DATA.replace(old, new, 1)).failure
    assert failure.code == code
    assert len(str(failure)) < 1000
    line = DATA[: DATA.index(old)].count(b"\n") + 1
    assert failure.line == (line if line > 1 else None)


@pytest.mark.parametrize(
    "unit", [b"\n", b"[", b'{"a":', b"{}\n", b"{}", b"[],", b"9", b"\0", b'{"a":1}\r']
)
def test_the_largest_files_are_refused_with_a_short_message(unit):
    pack = DATA[: DATA.index(b"\n") + 1]
    junk = unit * ((limits.GAME_FILE_BYTES - len(pack) - 1) // len(unit))
    for data in (junk, pack + b"{" + junk):
        assert len(str(audit(data).failure)) in range(10, 200)


def test_the_limits_are_named():
    assert "32 MiB" in audit(DATA + b" " * limits.GAME_FILE_BYTES).failure.message
    assert "10,000 records" in audit(DATA + DATA.splitlines(True)[7] * 10_000).failure.message
    assert audit(b"").failure.code == "empty"
    assert audit(b'{"name": "x"}').failure.code == "not-a-log"
    assert "JSON Lines" in audit(b"[" + b",".join(DATA.splitlines()) + b"]").failure.message
    assert is_export(b"# the final\n" + DATA)
    with pytest.raises(NewerFormat, match="newer littletown"):
        read_export(b'{"format":3,"pack":[],"more":1}\n')


def test_receipts_are_read_as_players_save_them():
    one, two = receipt_for("clocked", 5), receipt_for("clocked", 6)
    a, b = msgspec.to_builtins([one, two])
    replies = [{"move": 1, "played": "end", "receipt": each} for each in (a, b)]
    assert receipts_in(json.dumps(a).encode()) == [one]
    assert receipts_in(json.dumps(replies[1], indent=2).encode("utf-16")) == [two]
    for text in (
        json.dumps([a, b]),
        json.dumps(replies, indent=1),
        "\r\n".join(map(json.dumps, replies)),
        "".join(map(json.dumps, replies)),
        json.dumps({"receipts": [a, b]}),
    ):
        assert receipts_in(text.encode("utf-8-sig")) == [one, two]
    for text in ("", "[]", "{}", "null", json.dumps(a)[:-9], json.dumps([a, {**b, "seq": "6"}])):
        with pytest.raises(InvalidInput, match="receipt"):
            receipts_in(text.encode())


WORDS = [*FORMS, *RESOURCES, "from", "pay", "take", "buy", "less", "option", "again", "cube"]
WORDS += ["C2", "z9", "9z", "0", "2", "²", "٣", "99999", "wheat-field", "-", ",", "and", "nothing"]


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(WORDS) | st.text(max_size=2)).map(" ".join))
def test_no_text_crashes_the_notation_reader(text):
    with suppress(InvalidMove):
        move = parse_move(text)
        assert parse_move(str(move)) == move


def read_in_every_way(data):
    """A log that can be read can be shown, whether or not it passes."""
    report = audit(data)
    assert report.ok == (report.failure is None)
    try:
        log = read_export(data)
    except DamagedLog:
        assert not report.ok
        return report
    for player in (None, *log.table.created.setup.players):
        msgspec.json.encode(view(log.table, player, released=True))
    msgspec.json.encode(list(events(log)))
    difference(log, log)
    if log.table.state:
        len(legal_moves(log.table.state))
    return report


@settings(max_examples=200)
@given(st.integers(0, 4000), st.integers(0, 30), st.binary(max_size=6), st.booleans())
def test_no_damage_to_the_bytes_crashes_a_reader_or_passes_as_another_game(back, cut, junk, early):
    at = back if early else len(DATA) - back
    report = read_in_every_way(DATA[:at] + junk + DATA[at + cut :])
    assert report.status != "finished" or report == audit(DATA)
    with suppress(InvalidInput, DamagedLog):
        receipts_in(junk + DATA[at : at + 80])


def values_in(facts):
    """For each kind of fact, each field's values in the stored logs, and some that don't fit."""
    known = {kind.__struct_config__.tag: {} for kind in get_args(Fact)}
    for fact in facts:
        for key, value in fact.items():
            known[fact["fact"]].setdefault(key, {})[json.dumps(value)] = value
    odd = {
        "seat": [3], "owner": [3], "position": [99], "worker": [99], "round": [99], "cell": ["A1"],
        "card": ["bakery", ""], "tile": ["joiner"], "goods": [{"wood": 10**9}],
        "places": [[], [9, 9]], "cubes": [[], ["wood"] * 9], "coins": [10**9], "points": [-(10**9)],
    }  # fmt: skip
    for kind in get_args(Fact):
        fields = {
            key: st.sampled_from([*values.values(), *odd.get(key, ())])
            for key, values in known[kind.__struct_config__.tag].items()
        }
        spare = kind.__struct_fields__[
            len(kind.__struct_fields__) - len(kind.__struct_defaults__) :
        ]
        optional = {key: fields.pop(key) for key in spare}
        yield st.fixed_dictionaries(fields, optional=optional)


OPENED = {name: opened(name) for name in STORED}
RECORDS = [record for _, records in OPENED.values() for record in records]
any_fact = st.one_of(*values_in(f for r in RECORDS for f in r["body"].get("facts", ())))
any_body = st.sampled_from(
    [r["body"] for r in RECORDS if r["body"]["kind"] != "moved"]
) | st.builds(
    lambda body, facts: {**body, "facts": facts},
    st.sampled_from([r["body"] for r in RECORDS if "facts" in r["body"]][:60]),
    st.lists(any_fact, max_size=3),
)
any_actor = st.sampled_from(["referee", "operator", "player:Red", "player:Zoë", "Red", "\x1b[2J"])


@settings(max_examples=250)
@given(
    st.sampled_from(STORED),
    st.integers(1, 30),
    st.lists(st.tuples(any_actor, any_body), min_size=1, max_size=2),
)
def test_no_well_chained_records_crash_a_reader(name, length, acts):
    pack, records = OPENED[name]
    records = [dict(record) for record in records[: min(length, len(records) - 1)]]
    records += [
        {**records[-1], "actor": actor, "command": "", "body": dict(body)} for actor, body in acts
    ]
    report = read_in_every_way(forged(pack, records))
    assert str(report.failure).isprintable()


@pytest.mark.parametrize("kind", [str, Path])
def test_a_path_in_place_of_bytes_is_refused(kind):
    with pytest.raises(InvalidInput, match="takes an export's bytes"):
        audit(kind("game.jsonl"))


def test_one_key_needs_no_list():
    assert audit(stored("standard"), keys=KEY.public).ok
    assert audit(stored("standard"), keys="ab" * 32).failure.code == "wrong-key"
