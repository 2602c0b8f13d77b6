"""Changes by someone who leaves the hashes as they are."""

import copy
import json

import pytest

from littletown.services.audit import audit
from littletown.services.files.exports import write_export
from tests.services.audit.forging import (
    KEY,
    canonical,
    opened,
    receipt_for,
    saved,
    stored,
    stored_log,
)


def places(value, path=()):
    """The path to each field and item, at any depth."""
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from places(child, (*path, step))


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, str):
        last = "1" if value[-1:] == "0" else "0"
        return [value[:-1] + last, "5d41402abc4b2a76b9719d911017c592" * 2]
    return [{**value, "extra": 1}] if isinstance(value, dict) else [[*value, *(value[-1:] or [1])]]


def changes(record, path):
    """The record with that place changed in each way, and then without it."""
    changed = holder = copy.deepcopy(record)
    for step in path[:-1]:
        holder = holder[step]
    for value in other_values(holder[path[-1]]):
        holder[path[-1]] = value
        yield canonical(changed)
    del holder[path[-1]]
    yield canonical(changed)


def shape(record, path):
    """The kind of record, the kind of fact, and the field."""
    body = record["body"]
    fact = body["facts"][path[2]]["fact"] if path[:2] == ("body", "facts") and path[2:] else None
    return body["kind"], record["actor"][:7], fact, *(s for s in path if isinstance(s, str))


def test_each_field_of_each_kind_of_record_and_fact_fails_at_its_record():
    seen = set()
    for name in ["clocked", "forked", "standard", "aborted", "signed", "visited"]:
        lines = stored(name).splitlines()
        if name == "aborted":
            log = stored_log(name)
            log = log.prefix(len(log.lines) - 1)
            log.settle(signer=KEY)
            lines = write_export(log).splitlines()
        for seq, record in enumerate(map(json.loads, lines[1:])):
            for path in places(record):
                if shape(record, path) in seen:
                    continue
                seen.add(shape(record, path))
                for line in changes(record, path):
                    failure = audit(
                        b"\n".join([*lines[: seq + 1], line, *lines[seq + 2 :]])
                    ).failure
                    assert failure, (name, seq, path)
                    assert (failure.seq, failure.line) == (seq, seq + 2), (name, path, failure)
    assert len({each[0] for each in seen}) == 16
    assert len({each[2] for each in seen} - {None}) == 21


@pytest.mark.parametrize("name", ["clocked", "aborted"])
def test_a_dropped_repeated_or_swapped_record_fails_where_the_order_breaks(name):
    pack, *lines = stored(name).splitlines()

    def bad_record(*parts):
        return audit(b"\n".join([pack, *parts])).failure.seq

    for n in range(len(lines) - 1):
        assert bad_record(*lines[:n], *lines[n + 1 :]) == n
        assert bad_record(*lines[:n], lines[n + 1], lines[n], *lines[n + 2 :]) == n
    for n in range(len(lines)):
        assert bad_record(*lines[: n + 1], *lines[n:]) == n + 1


def test_records_spliced_in_from_another_game_fail_at_the_first_of_them():
    ours, theirs = stored("standard").splitlines(), stored("clocked").splitlines()
    for line in range(2, len(theirs)):
        one = [*ours[:line], theirs[line], *ours[line + 1 :]]
        assert audit(b"\n".join(one)).failure.seq == line - 1
    for line in range(3, len(theirs)):
        assert audit(b"\n".join([*ours[:line], *theirs[line:]])).failure.seq == line - 1


def test_a_sound_record_from_another_history_of_the_game_is_the_one_named():
    log, lines = stored_log("standard"), stored("standard").splitlines()
    other = log.prefix(9)
    other.write((log.records[9].actor, log.records[9].body), log.records[9].time)
    lines[10] = other.lines[9]
    failure = audit(b"\n".join(lines)).failure
    assert (failure.code, failure.seq) == ("broken-chain", 9)
    assert (failure.expected, failure.found) == (log.records[10].prev, other.table.head)


def test_both_records_are_named_where_nothing_tells_which_was_changed():
    pack, records = opened("unfinished")
    records[6]["prev"] = "5d41402abc4b2a76b9719d911017c592" * 2
    failure = audit(saved(pack, records)).failure
    assert failure.message.startswith("record 5: it or record 6 was changed")
    assert audit(saved(pack, records), receipts=[receipt_for("unfinished", 5)]).failure.seq == 6


def test_a_record_after_the_seal_fails():
    log = stored_log("clocked")
    pack, records = opened("clocked")
    late = {**records[-1], "seq": len(records), "prev": log.table.head}
    assert audit(saved(pack, [*records, late])).failure.code == "after-seal"


def test_a_changed_pack_fails():
    pack, records = opened("clocked")
    pack["pack"]["toll"] = 0
    assert audit(saved(pack, records)).failure.code == "wrong-pack"
