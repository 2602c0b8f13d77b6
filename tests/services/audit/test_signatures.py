"""A forger who holds the referee's key and the store, against players who sign."""

import pytest
from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.signing import signature_for
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import default_move, legal_moves
from littletown.events import LittleTownError
from littletown.events.facts import TurnLost
from littletown.events.records import REFEREE, Aborted, Clock, Signature, TimedOut
from littletown.events.signatures import vouched
from littletown.services.audit import audit
from littletown.services.audit.auditor import Evidence, examine
from littletown.services.audit.keys import Key, check_act, check_key, check_voucher
from littletown.services.files.exports import write_export
from tests.services.audit.forging import (
    ADA,
    ADAS_PHONE,
    BO,
    BOS_SPARE,
    KEY,
    forged,
    opened,
    stored,
)

PACK = default_pack("base")
KEYS = {"Ada": ADA, "Bo": BO}
PINS = {name: key.public for name, key in KEYS.items()}
FORGER = Key()
SMALL_ORDER = [
    "01" + "00" * 31,
    "00" * 32,
    "ec" + "ff" * 30 + "7f",
    "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
]


def write(log, act, signer=None, **changes):
    signature = signer and replace(signature_for(signer, log.table, act), **changes)
    log.write(act, log.table.time + 1000, signature=signature)
    log.settle()
    return log


def move(log):
    return procedure.moving(log.table, default_move(log.table.state))


def game(moves=4, keys=KEYS, id="a" * 12):
    """Each turn is two moves, so after four of them it is Ada's turn again."""
    setup = replace(set_up(PACK, ["Ada", "Bo"], fixed_order=True), clock=Clock(60_000))
    log = Log.create(id, setup, PACK, "b" * 64, waits=True)
    for name in KEYS:
        write(log, procedure.joining(log.table, name, name), keys.get(name))
    for _ in range(moves):
        write(log, move(log), keys.get(log.table.state.player.name))
    return log


def sealed(log):
    """The forger ends the game at once, since no later signature would fit his history."""
    if log.table.status != "finished":
        log.write(procedure.aborting(log.table, "rain"))
    if log.table.sealed:
        log = log.prefix(log.table.seq)
    log.settle(signer=KEY)
    return write_export(log)


def replayed(log, act, signature):
    log.write(act, signature=signature)
    return log


def moving_unsigned():
    return write(log := game(), move(log))


def resigning_unsigned():
    return write(log := game(), procedure.resigning(log.table, "Bo"))


def signing_as_another():
    return write(log := game(), move(log), FORGER, key=ADA.public)


def changing_the_move():
    log = game()
    other = procedure.moving(log.table, legal_moves(log.table.state)[-1])
    return replayed(log, other, signature_for(ADA, log.table, move(log)))


def making_a_move_a_resignation():
    log = game()
    signature = signature_for(ADA, log.table, move(log))
    return replayed(log, procedure.resigning(log.table, "Ada"), signature)


def from_another_position():
    log = game(5)
    assert move(log)[1].move == log.records[5].body.move == "end"
    return replayed(log, move(log), log.records[5].signature)


def from_another_seat():
    """One person plays both seats with one key, and resigns only one of them."""
    log = game(keys={"Ada": ADA, "Bo": ADA})
    signature = signature_for(ADA, log.table, procedure.resigning(log.table, "Ada"))
    return replayed(log, procedure.resigning(log.table, "Bo"), signature)


def from_another_game():
    log = game()
    return replayed(log, move(log), game(5, id="c" * 12).records[-1].signature)


def from_the_parent_into_a_fork():
    fork = game().fork(4, "f" * 12)
    return replayed(fork, move(fork), game(5).records[-1].signature)


def from_a_fork_into_the_parent():
    log = game()
    fork = log.fork(4, "f" * 12)
    # Even a signature that names a record of the parent is for the fork's id alone.
    fork.table.head = log.table.head
    return replayed(log, move(log), signature_for(ADA, fork.table, move(fork)))


def from_another_history():
    """Bo was shown one first turn of Ada's, and the log has another that she also signed."""
    shown, kept = game(3), game(0)
    write(kept, procedure.moving(kept.table, legal_moves(kept.table.state)[-1]), ADA)
    write(kept, move(kept), ADA)
    act = procedure.moving(kept.table, default_move(game(2).table.state))
    return replayed(kept, act, shown.records[-1].signature)


def with_a_made_up_voucher():
    voucher = replace(vouched(FORGER, FORGER.public), by=ADA.public)
    return write(log := game(), move(log), FORGER, vouchers=(voucher,))


def with_a_voucher_for_another_key():
    voucher = vouched(ADA, ADAS_PHONE.public)
    return write(log := game(), move(log), FORGER, vouchers=(voucher,))


def with_a_key_that_anyone_can_sign_for():
    log = game()
    return replayed(log, move(log), Signature(SMALL_ORDER[0], log.table.head, "01" + "00" * 63))


def signing_the_referees_record():
    log = game()
    signature = signature_for(ADA, log.table, move(log))
    return replayed(log, procedure.pausing(log.table), signature)


@pytest.mark.parametrize(
    ("forge", "code", "words"),
    [
        (moving_unsigned, "signature-required", "is unsigned"),
        (resigning_unsigned, "signature-required", "is unsigned"),
        (signing_as_another, "bad-signature", "has a wrong signature"),
        (changing_the_move, "bad-signature", "has a wrong signature"),
        (making_a_move_a_resignation, "bad-signature", "has a wrong signature"),
        (from_another_position, "wrong-history", "was signed in another"),
        (from_another_seat, "bad-signature", "has a wrong signature"),
        (from_another_game, "wrong-history", "was signed in another"),
        (from_the_parent_into_a_fork, "wrong-history", "was signed in another"),
        (from_a_fork_into_the_parent, "bad-signature", "has a wrong signature"),
        (from_another_history, "wrong-history", "was signed in another"),
        (with_a_made_up_voucher, "bad-signature", "has a wrong voucher"),
        (with_a_voucher_for_another_key, "bad-signature", "has a wrong voucher"),
        (with_a_key_that_anyone_can_sign_for, "bad-signature", "has a wrong signature"),
        (signing_the_referees_record, "bad-signature", "is signed, and is no player's"),
    ],
)
def test_a_forgery_fails_both_checkers_at_its_record_with_no_pin(check, forge, code, words):
    log = forge()
    seq = log.table.seq - bool(log.table.sealed)
    data = sealed(log)
    failure = audit(data, keys=[KEY.public]).failure
    assert (failure.code, failure.seq) == (code, seq)
    assert f"FAILED: record {seq} {words}" in check(data)


def test_the_honest_game_passes_as_its_players_own_word(check):
    log = game()
    data = sealed(write(log, procedure.resigning(log.table, "Bo"), BO))
    report = audit(data, keys=[KEY.public], players={"ADA": ADA.public.upper(), "Bo": [BO.public]})
    assert report.signed == ("Ada", "Bo")
    assert [note.code for note in report.proved].count("own-word") == 2
    assert [note.code for note in report.not_proved] == ["commitment"]
    assert check(data, KEY.public, f"Ada={ADA.public}", f"Bo={BO.public}").startswith("passed")


def added(vouchers=()):
    return write(log := game(), move(log), FORGER, vouchers=vouchers)


@pytest.mark.parametrize(
    ("forge", "warning", "code", "seq"),
    [
        (lambda: game(keys={}), "unsigned-moves", "unsigned-act", 1),
        (lambda: game(keys={"Ada": FORGER}), "unpinned-players", "wrong-player-key", 1),
        (added, "added-key", "wrong-player-key", 8),
        (lambda: added((vouched(KEY, FORGER.public),)), "added-key", "wrong-player-key", 8),
        (lambda: write(log := game(), move(log), BO), "added-key", "wrong-player-key", 8),
        (lambda: write(f := game().fork(4, "f" * 12), move(f)), "forked", "unsigned-act", 9),
    ],
    ids=["stripped", "swapped", "added", "vouched-by-him", "the-rivals-key", "forked"],
)
def test_other_keys_or_none_are_warned_of_and_fail_against_a_pin(check, forge, warning, code, seq):
    data = sealed(forge())
    assert warning in [note.code for note in audit(data).not_proved]
    failure = audit(data, players={"Ada": ADA.public}).failure
    assert (failure.code, failure.seq, failure.line) == (code, seq, seq + 2)
    assert f"record {seq} is not by Ada's key" in check(data, f"Ada={ADA.public}")


def test_a_pin_covers_the_keys_that_it_vouched_for_and_no_others(check):
    data = stored("signed")
    assert audit(data, players={"Ada": ADA.public, "Bo": [BO.public, BOS_SPARE.public]}).ok
    assert audit(data, players={"Ada": ADAS_PHONE.public}).failure.seq == 1
    assert audit(data, players={"Bo": BO.public}).failure.seq == 20
    assert [seat.added_keys for seat in audit(data).seats] == [(), (BOS_SPARE.public,), (), ()]
    said = check(data, f"Ada={ADA.public}")
    assert said.count("on the token alone") == 1
    assert f"record 20 adds the key {BOS_SPARE.public} for Bo" in said


def test_a_pin_for_a_name_with_no_seat_fails(check):
    assert audit(stored("signed"), players={"Adda": ADA.public}).failure.code == "no-such-player"
    assert "no seat named Adda" in check(stored("signed"), f"Adda={ADA.public}")


def test_a_pinned_seat_that_never_acted_is_not_called_its_own_word():
    report = audit(stored("signed"), players={"Zoë": FORGER.public})
    assert "own-word" not in [note.code for note in report.proved]
    assert any("Zoë never acted" in note.text for note in report.not_proved)


@pytest.mark.parametrize(
    ("cut", "after_ms", "code", "listed"),
    [
        (lambda log: move(log), 0, "signature-required", None),
        (lambda log: (REFEREE, move(log)[1]), 0, "wrong-actor", None),
        (lambda _: (REFEREE, TimedOut((TurnLost(0),))), 0, "early-timeout", None),
        (lambda _: (REFEREE, TimedOut((TurnLost(0),))), 60_000, None, "timed_out"),
        (lambda log: procedure.faulting(log.table, "slow"), 0, None, "faulted"),
        (lambda log: procedure.forfeiting(log.table, "Ada", "rude"), 0, None, "forfeited"),
        (
            lambda log: (REFEREE, procedure.forfeiting(log.table, "Ada", "x")[1]),
            0,
            "wrong-actor",
            None,
        ),
    ],
)
def test_a_turn_that_is_cut_short_fails_or_is_listed_by_name(cut, after_ms, code, listed):
    log = game(5)
    seq = log.write(cut(log), log.table.time + after_ms).seq
    log.settle()
    report = audit(sealed(log), players=PINS)
    if listed:
        first = report.interventions[0]
        assert (first.seq, first.kind, first.name) == (seq, listed, "Ada")
    else:
        assert (report.failure.code, report.failure.seq) == (code, seq)


def test_a_signed_move_cannot_be_given_the_end_of_the_turn_as_its_effect():
    log = game()
    actor, body = move(log)
    longer = replace(body, facts=(*body.facts, *move(game(5))[1].facts))
    assert audit(sealed(write(log, (actor, longer), ADA))).failure.code == "wrong-facts"


def test_nothing_before_a_signature_can_be_changed(check):
    pack, records = opened("signed")
    records[0]["body"]["metadata"]["league"] = "summer"
    failure = audit(forged(pack, records)).failure
    assert (failure.code, failure.seq) == ("wrong-history", 1)
    assert "record 1 was signed in another" in check(forged(pack, records))


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("signed", lambda _, r: r[0]["body"].update(format=1)),
        ("signed", lambda _, r: r[5].update(format=2)),
        ("signed", lambda pack, _: pack.update(format=1)),
        ("visited", lambda _, r: r[6].pop("format")),
        ("visited", lambda _, r: r[5].update(format=2)),
        ("standard", lambda pack, _: pack.update(format=2)),
    ],
)
def test_a_format_that_is_stated_wrongly_fails_both_checkers(check, name, edit):
    pack, records = opened(name)
    edit(pack, records)
    assert audit(forged(pack, records)).failure.code == "wrong-format"
    assert "wrong format" in check(forged(pack, records))


def refusal(log, act, signature, **options):
    with pytest.raises(LittleTownError) as refused:
        check_act(log.table, act, signature, **options)
    return refused.value.code


def test_the_referee_refuses_each_bad_signature_with_its_own_code():
    log = game()
    act = move(log)
    good, stranger = (signature_for(key, log.table, act) for key in (ADA, FORGER))
    wrong = replace(good, value=stranger.value)
    assert check_act(log.table, act, good, sent="typed otherwise") == good
    assert check_act(log.table, act, stranger, new_key=True) == stranger
    assert refusal(log, act, None) == "signature-required"
    assert refusal(log, act, stranger) == "unknown-key"
    assert refusal(log, act, wrong, sent=act[1].move) == "bad-signature"
    assert refusal(log, act, wrong, sent=act[1].move.lower()) == "not-canonical-move"
    assert refusal(log, act, replace(good, seen=log.records[-1].prev)) == "stale"
    for key in [*SMALL_ORDER, "ab", "xy" * 32]:
        assert refusal(log, act, replace(good, key=key), new_key=True) == "bad-key"


def test_a_chain_of_vouchers_is_stored_with_a_keys_first_act_only():
    log = game()
    chain = vouched(ADA, BOS_SPARE.public), vouched(BOS_SPARE, ADAS_PHONE.public)
    for kept in (chain, ()):
        sent = replace(signature_for(ADAS_PHONE, log.table, move(log)), vouchers=chain)
        signature = check_act(log.table, move(log), sent)
        assert log.write(move(log), signature=signature).signature.vouchers == kept
    assert audit(log, players=PINS).ok
    assert not log.table.added_keys


def test_a_voucher_needs_two_real_keys_and_its_signature():
    check_voucher(vouched(ADA, check_key(BO.public)))
    with pytest.raises(LittleTownError, match="not signed by"):
        check_voucher(replace(vouched(ADA, BO.public), key=FORGER.public))
    with pytest.raises(LittleTownError, match="not an Ed25519 public key"):
        check_voucher(vouched(ADA, SMALL_ORDER[3]))


ADAS_ID = "5e1f0c93ab27"


def challenge(name="Ada", **terms):
    terms = {"players": {name: ADAS_ID}, "waits": True} | terms
    setup = set_up(PACK, [name, "Bo"], fixed_order=True)
    return Log.create("a" * 12, setup, PACK, "b" * 64, **terms)


def test_a_seat_declines_as_its_own_signed_act(check):
    log = challenge()
    data = sealed(write(log, procedure.resigning(log.table, "Ada"), ADA))
    report = audit(data, players={ADAS_ID: ADA.public})
    assert (report.interventions, report.on_trust.aborts) == ((), 0)
    assert (report.status, report.signed, log.table.format) == ("aborted", ("Ada",), 2)
    assert check(data, f"{ADAS_ID}={ADA.public}").startswith("passed")
    unsigned = sealed(write(log := challenge(), procedure.resigning(log.table, "Ada")))
    assert audit(unsigned, players={ADAS_ID: ADA.public}).failure.code == "unsigned-act"
    assert "not by Ada's key" in check(unsigned, f"{ADAS_ID}={ADA.public}")


@pytest.mark.parametrize("terms", [{"players": {}}, {"tournament": "c" * 12}, {"waits": False}])
def test_no_other_game_can_be_declined(check, terms):
    log = challenge(**terms)
    log.settle()
    if log.table.status == "waiting":
        with pytest.raises(LittleTownError, match="waiting for Ada, Bo"):
            procedure.resigning(log.table, "Ada")
    data = sealed(write(log, ("player:Ada", Aborted("Ada declined to play"))))
    assert audit(data).failure.code == "wrong-actor"
    assert "can't decline" in check(data)


def test_a_pin_by_id_binds_a_seat_only_while_it_is_that_players(check):
    log = challenge(waits=False)
    log.settle()
    write(log, move(log), ADA)
    for players, passes in (({}, True), ({"Ada": ADAS_ID}, False)):
        fork = log.fork(1, "f" * 12, players=players)
        data = sealed(write(fork, move(fork)))
        report, _ = examine(data, Evidence.of((), (), {ADAS_ID: ADA.public}))
        assert (report.ok, any(seat.pinned for seat in report.seats)) == (passes, False)
        assert check(data, f"{ADAS_ID}={ADA.public}").startswith("passed") == passes
