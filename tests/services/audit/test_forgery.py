"""Changes by someone who makes every hash anew, and signs with the real key."""

import copy

import pytest
from msgspec.structs import replace

from littletown.events.errors import DamagedLog
from littletown.services.audit import audit, check_log
from littletown.services.audit.keys import Key
from littletown.services.files.exports import read_export
from tests.services.audit.forging import (
    KEY,
    STORED,
    first,
    forged,
    hash_of,
    opened,
    receipt_for,
    saved,
    stored,
    stored_log,
)

FORGERIES = {}


def forgery(name, code):
    """Each forgery edits a stored log, and returns the record that must be named."""
    return lambda edit: FORGERIES.setdefault(edit.__name__, (name, code, edit))


def edited(record, **fields):
    record["body"].update(fields)
    return record


def gathering(records):
    moves = (r for r in records if r["actor"] != "referee" and "move" in r["body"])
    return next(r for r in moves if r["body"]["move"].startswith("gather"))


def inserted(records, seq, actor, **body):
    records.insert(seq, {**records[seq - 1], "actor": actor, "command": "", "body": body})
    return records[seq]


@forgery("clocked", "illegal-move")
def an_illegal_move(pack, records):
    return edited(gathering(records), move="gather A1")


@forgery("clocked", "wrong-facts")
def an_extra_coin(pack, records):
    gathering(records)["body"]["facts"][1]["goods"]["coins"] = 1
    return gathering(records)


@forgery("clocked", "wrong-facts")
def a_missing_fact(pack, records):
    gathering(records)["body"]["facts"].pop()
    return gathering(records)


@forgery("clocked", "wrong-actor")
def a_move_by_the_wrong_seat(pack, records):
    record = first(records, "moved")
    record["actor"] = "player:" + first(records, "dealt")["body"]["deal"]["order"][1]
    return record


@forgery("clocked", "wrong-actor")
def a_move_by_the_referee_for_a_player_who_is_there(pack, records):
    first(records, "moved")["actor"] = "referee"
    return first(records, "moved")


@forgery("standard", "wrong-deal")
def a_stacked_deck(pack, records):
    records[1]["body"]["deal"]["decks"]["build 4"].reverse()
    return records[1]


@forgery("forked", "wrong-deal")
def swapped_hands_in_a_seeded_deal(pack, records):
    records[1]["body"]["deal"]["objectives"].reverse()
    return records[1]


@forgery("clocked", "wrong-deal")
def another_nonce(pack, records):
    edited(records[1], nonce="8 herons")
    return first(records, "dealt")


@forgery("clocked", "wrong-commitment")
def another_secret(pack, records):
    return edited(records[0], secret="0" * 64)


@forgery("clocked", "wrong-secret")
def another_secret_in_the_seal(pack, records):
    return edited(records[-1], secret="0" * 64)


@forgery("forked", "bad-seed")
def a_seeded_deal_that_claims_to_be_committed(pack, records):
    return edited(records[0], deal="committed")


@forgery("forked", "bad-seed")
def a_seed_with_a_line_end(pack, records):
    return edited(records[0], seed="7\n")


@forgery("aborted", "bad-record")
def a_stated_deal_that_is_not_in_the_box(pack, records):
    records[1]["body"]["deal"]["market"][0] = "spaceport"
    return records[1]


@forgery("clocked", "owed-record")
def a_nonce_after_everyone_joined(pack, records):
    return inserted(records, 4, "player:Zoë", kind="joined")


@forgery("clocked", "misplaced")
def a_deal_that_did_not_wait(pack, records):
    del records[3]
    return records[3]


@forgery("clocked", "not-allowed")
def a_second_nonce(pack, records):
    return inserted(records, 2, records[1]["actor"], kind="joined", nonce="again")


@forgery("clocked", "wrong-pack")
def a_changed_pack(pack, records):
    pack["pack"]["hunger_penalty"] = 0
    return records[0]


@forgery("standard", "wrong-facts")
def a_changed_pack_that_is_pinned_anew(pack, records):
    pack["pack"]["hunger_penalty"] = 1
    edited(records[0], pack=hash_of(pack["pack"]))
    return next(r for r in records if "'hunger'" in str(r))


@forgery("clocked", "wrong-results")
def a_better_score(pack, records):
    records[-1]["body"]["results"][0]["score"] += 1
    return records[-1]


@forgery("standard", "misplaced")
def a_seal_before_the_end(pack, records):
    del records[30:-1]
    return records[30]


@forgery("clocked", "wrong-move")
def a_move_that_is_not_in_canonical_form(pack, records):
    return edited(gathering(records), move=gathering(records)["body"]["move"].lower())


@forgery("clocked", "wrong-move")
def a_kinder_default_move(pack, records):
    return edited(first(records, "moved", "referee"), move="gather I3")


@forgery("clocked", "early-timeout")
def a_timeout_with_time_left(pack, records):
    first(records, "timed_out")["time"] -= 6
    return first(records, "timed_out")


@forgery("clocked", "owed-record")
def a_move_after_the_deadline(pack, records):
    first(records, "moved")["time"] = first(records, "dealt")["time"] + 69_000
    return first(records, "moved")


@forgery("standard", "misplaced")
def a_timeout_with_no_clock(pack, records):
    return inserted(records, 2, "referee", kind="timed_out", facts=[])


@forgery("clocked", "wrong-time")
def time_that_runs_backwards(pack, records):
    records[6]["time"] = records[5]["time"] - 1
    return records[6]


@forgery("clocked", "wrong-time")
def a_seal_with_a_time_of_its_own(pack, records):
    records[-1]["time"] += 1
    return records[-1]


@forgery("clocked", "bad-command")
def one_request_played_twice(pack, records):
    records[6]["command"] = records[5]["command"]
    return records[6]


@forgery("clocked", "wrong-actor")
def a_resignation_by_a_stranger(pack, records):
    first(records, "resigned")["actor"] = "player:Eve"
    return first(records, "resigned")


@forgery("aborted", "wrong-actor")
def an_abort_by_a_player(pack, records):
    first(records, "aborted")["actor"] = "player:Red"
    return first(records, "aborted")


@forgery("forked", "wrong-field")
def a_fork_from_another_move(pack, records):
    return edited(first(records, "forked"), at=11)


@forgery("clocked", "wrong-game")
def a_fork_into_the_same_game_to_be_rid_of_its_clock(pack, records):
    return inserted(records, 5, "operator", kind="forked", parent="0" * 12, at=0)


@pytest.mark.parametrize("which", FORGERIES)
def test_a_forger_with_the_real_key_is_caught_at_the_right_record(which):
    name, code, edit = FORGERIES[which]
    pack, records = opened(name)
    record = edit(pack, records)
    data = forged(pack, records)
    report = audit(data, keys=[KEY.public])
    assert (report.ok, report.status, report.results) == (False, "failed", ())
    assert (report.failure.code, report.failure.seq) == (code, record["seq"])
    assert code == "bad-record" or report.failure.expected != report.failure.found


def test_the_forgers_tools_alone_change_nothing():
    assert forged(*opened("clocked")) == stored("clocked")


def test_a_failure_gives_what_was_expected_and_found():
    pack, records = opened("unfinished")
    records[4]["body"]["facts"][3]["points"] = 9
    log = read_export(forged(pack, records))
    failure = audit(log).failure
    assert failure.message == "record 4: the facts do not follow by the rules, at body.facts.3"
    assert '"points":3' in failure.expected
    assert '"points":9' in failure.found
    with pytest.raises(DamagedLog, match=r'expected .*"points":3') as raised:
        check_log(log)
    assert raised.value.seq == 4


def test_a_legal_rewrite_fails_only_against_a_receipt_that_covers_it():
    pack, records = opened("standard")
    records[20]["time"] += 1
    data = forged(pack, records)
    early, late = receipt_for("standard", 19), receipt_for("standard", 40)
    assert audit(data, receipts=[early], keys=[KEY.public]).receipts == (early,)
    assert audit(data, receipts=[early]).ok
    failure = audit(data, receipts=[late, early]).failure
    assert (failure.code, failure.seq, failure.expected) == ("contradicts-receipt", 40, late.hash)
    assert "one of the records 20 to 40 was rewritten" in failure.message


@pytest.mark.parametrize("name", ["clocked", "aborted"])
def test_a_log_cut_anywhere_is_never_finished_and_fails_against_a_later_receipt(name):
    pack, records = opened(name)
    receipt = receipt_for(name, len(records) - 1)
    for length in range(1, len(records)):
        data = saved(pack, records[:length])
        report = audit(data)
        if length == len(records) - 1:
            assert (report.ok, report.failure.code, report.failure.seq) == (
                False,
                "cut-off",
                length,
            )
        else:
            assert (report.ok, report.status, report.results) == (True, "unfinished", ())
            assert report.not_proved[0].code == "unfinished"
        failure = audit(data, receipts=[receipt]).failure
        assert (failure.code, failure.seq) == ("cut-short", length)


def test_a_log_cut_inside_a_line_fails_there():
    data = stored("clocked")
    start = data.rindex(b"\n", 0, -1) + 1
    for end in range(start + 1, len(data) - 1, 7):
        assert audit(data[:end]).failure.seq == 44


def test_a_pinned_key_must_have_signed_the_whole_log():
    def code(data, **evidence):
        return getattr(audit(data, **evidence).failure, "code", None)

    ours, stranger = [KEY.public], Key()
    assert audit(stored("clocked"), keys=[stranger.public, KEY.public.upper()]).pinned
    assert code(forged(*opened("clocked"), stranger), keys=ours) == "wrong-key"
    assert code(stored("aborted"), keys=ours) == "not-signed"
    data = stored("unfinished")
    assert code(data, keys=ours) == "not-signed"
    assert code(data, keys=ours, receipts=[receipt_for("unfinished", 5)]) == "not-signed"
    assert code(data, keys=ours, receipts=[receipt_for("unfinished", 6)]) is None
    assert code(data, keys=ours, receipts=[receipt_for("unfinished", 6, stranger)]) == "receipt-key"


def test_a_made_up_receipt_is_no_proof_against_a_log():
    altered = replace(receipt_for("clocked", 9), hash="0" * 64)
    failure = audit(stored("clocked"), receipts=[altered]).failure
    assert (failure.code, failure.seq) == ("bad-receipt", None)
    stranger = Key()
    framing = stranger.receipt(altered.game, 9, altered.hash)
    assert stranger.public in audit(stored("clocked"), receipts=[framing]).failure.message


def test_a_parents_receipt_counts_for_the_records_that_a_fork_shares():
    pack, records = opened("forked")
    parent = records[0]["game"]
    shared, beyond = receipt_for("forked", 13), KEY.receipt(parent, 14, "0" * 64)
    assert shared.game == parent
    report = audit(stored("forked"), receipts=[shared, beyond])
    assert (report.ok, report.receipts) == (True, (shared,))
    rewritten = copy.deepcopy(records)
    rewritten[5]["time"] += 1
    assert audit(forged(pack, rewritten), receipts=[shared]).failure.seq == 13


@pytest.mark.parametrize("at", [0, 5, 12, 13, None])
def test_a_fork_of_a_fork_passes_from_any_move(at):
    parent = stored_log("forked")
    at = parent.table.moves if at is None else at
    log = parent.fork(at, "f" * 12)
    log.settle()
    fork = audit(log).forks[-1]
    assert (fork.game, fork.parent, fork.at) == ("f" * 12, parent.id, at)


def test_a_fork_passes_wherever_the_referee_owed_a_record():
    parent = stored_log("clocked")
    for at in range(parent.table.moves + 1):
        log = parent.fork(at, "f" * 12, parent.table.time + 10**9)
        log.settle()
        assert audit(log).ok


def test_a_report_says_what_is_not_proved():
    assert {name: [note.code for note in audit(stored(name)).not_proved] for name in STORED} == {
        "aborted": ["unsigned", "unsigned-moves", "stated-deal", "on-trust"],
        "clocked": ["unpinned-key", "unsigned-moves", "commitment", "mirrored", "on-trust"],
        "forked": ["unpinned-key", "unsigned-moves", "stated-deal", "forked"],
        "signed": [
            "unpinned-key",
            "unsigned-moves",
            "unpinned-players",
            "added-key",
            "commitment",
            "on-trust",
            "lost-records",
        ],
        "standard": ["unpinned-key", "unsigned-moves", "no-nonces"],
        "unfinished": ["unfinished", "unsigned-moves", "commitment"],
        "visited": [
            "unpinned-key",
            "unsigned-moves",
            "unpinned-players",
            "no-nonces",
            "forked",
            "on-trust",
        ],
    }
    resealed = audit(forged(*opened("clocked"), Key()), receipts=[receipt_for("clocked", 9)])
    assert "receipt-key" in [note.code for note in resealed.not_proved]
    assert resealed.not_proved[-1].text.endswith("1 time-out, 1 bot fault and 2 resignations.")
