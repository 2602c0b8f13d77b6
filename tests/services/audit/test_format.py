"""The format page, the stored logs and the independent checker all agree with the code."""

import json
import re
from collections import Counter
from itertools import islice, permutations
from pathlib import Path
from typing import get_args

import pytest

from littletown.aggregate.rules.deal_keys import commitment_to, committed_key, seeded_key
from littletown.aggregate.rules.v1.shuffle import below, shuffled, words
from littletown.events.canonical import decode, digest, encode, receipt_message
from littletown.events.facts import Fact
from littletown.events.goods import Goods
from littletown.events.records import Body, Clock, Deal, Result, Setup, Signature, Voucher
from littletown.events.signatures import act_message, signed, vouched, voucher_message
from littletown.services.audit import audit
from littletown.services.audit.keys import Key
from littletown.services.files.exports import write_export
from tests.games import random_log
from tests.services.audit.forging import (
    ADA,
    ADAS_PHONE,
    KEY,
    LOGS,
    STORED,
    forged,
    opened,
    saved,
    stored,
    stored_log,
)

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "format.md").read_text(encoding="utf-8")
TAGGED = {kind.__struct_config__.tag: kind for kind in (*get_args(Body), *get_args(Fact))}


@pytest.mark.parametrize("name", STORED)
def test_a_stored_log_verifies_and_is_written_back_byte_for_byte(name):
    report, log = audit(stored(name)), stored_log(name)
    assert json.loads((LOGS / "expected.json").read_bytes())[name] == {
        "status": report.status,
        "head": report.head,
        "moves": report.moves,
        "scores": {player.name: player.score for player in log.table.state.players},
    }
    assert write_export(log) == stored(name)


def test_the_stored_logs_hold_every_field_of_every_record_and_fact():
    bodies = [record["body"] for name in STORED for record in opened(name)[1]]
    facts = [fact for body in bodies for fact in body.get("facts", ())]
    found = {(each.get("kind") or each["fact"], key) for each in bodies + facts for key in each}
    assert {(tag, key) for tag, kind in TAGGED.items() for key in kind.__struct_fields__} <= found


def test_the_page_lists_every_field_and_which_are_left_out():
    named = {"setup": Setup, "clock": Clock, "deal": Deal, "result": Result, "goods": Goods}
    named |= {"signature": Signature, "voucher": Voucher}
    for name, kind in (TAGGED | named).items():
        fields = kind.__struct_fields__
        required = len(fields) - len(kind.__struct_defaults__)
        cell = ", ".join(f"`{key}{'?' * (n >= required)}`" for n, key in enumerate(fields))
        cell = f" {cell} " if cell else " "
        assert re.search(rf"^\| `{name}` \|(.*\|)?{re.escape(cell)}\|", PAGE, re.M), name


def test_the_pages_vectors_are_what_the_code_gives():
    block = PAGE.split("## Test vectors")[1].split("```")[1]
    given = dict(line.split(maxsplit=1) for line in block.splitlines()[1:])
    record = decode(json.dumps(json.loads(given["bytes"]), indent=1).encode())
    key, hash = committed_key(given["secret"], json.loads(given["nonces"])), digest(encode(record))
    act = "move", record.game, 'Zoë "Z"', 0, hash, "gather D2"
    assert given == given | {
        "player_private": bytes(range(32, 64)).hex(),
        "player_key": ADA.public,
        "act": act_message(*act).decode(),
        "act_signature": signed(ADA, *act).value,
        "vouching": voucher_message(ADAS_PHONE.public).decode(),
        "voucher": encode(vouched(ADA, ADAS_PHONE.public)).decode(),
        "bytes": encode(record).decode(),
        "hash": hash,
        "commitment": commitment_to(given["secret"]),
        "key": key,
        "seeded_key": seeded_key(given["seed"]),
        "words": encode(list(islice(words(key, given["label"]), 9))).decode(),
        "shuffled": encode(shuffled(range(10), key, given["label"])).decode(),
        "private_key": bytes(range(32)).hex(),
        "public_key": KEY.public,
        "signed": receipt_message(record.game, record.seq, hash).decode(),
        "signature": KEY.receipt(record.game, record.seq, hash).signature,
    }
    assert len(given) == 21


def chi_square(counts, cells):
    mean = sum(counts.values()) / len(cells)
    return sum((counts[cell] - mean) ** 2 / mean for cell in cells)


def test_every_order_is_as_likely_as_any_other():
    counts = Counter(tuple(shuffled(range(5), seeded_key(str(n)), "order")) for n in range(24_000))
    # With 119 degrees of freedom, a fair shuffle is outside these bounds two times in a thousand.
    assert 76 < chi_square(counts, list(permutations(range(5)))) < 173


def test_every_card_is_as_likely_in_every_place_of_a_long_pile():
    piles = (shuffled(range(20), seeded_key(str(n)), "market") for n in range(4000))
    counts = Counter(pair for pile in piles for pair in enumerate(pile))
    cells = [(place, card) for place in range(20) for card in range(20)]
    # Rows and columns have fixed sums, which leaves 361 degrees of freedom and a factor of 20/19.
    assert 283 < chi_square(counts, cells) * 19 / 20 < 450


def test_a_word_that_would_favour_low_numbers_is_passed_over():
    assert below(3, iter([2**32 - 1, 5])) == 2
    assert below(3, iter([2**32 - 2])) == (2**32 - 2) % 3


def test_the_node_checker_passes_real_exports(check):
    for name in ("clocked", "forked", "standard", "signed", "visited"):
        assert check(stored(name), KEY.public).startswith("passed")
    for seed, variant in enumerate(["base", "standard", "advanced"]):
        log = random_log(seed, variant, 4 - seed, signer=Key())
        assert check(write_export(log)).startswith(f"passed: game {log.id}")


def test_the_node_checker_fails_changed_ones(check):
    def changed(edit, save=forged):
        pack, records = opened("standard")
        edit(pack, records)
        return check(save(pack, records))

    assert "breaks at record 10" in changed(lambda _, r: r[9].update(time=1), saved)
    assert "commitment" in changed(lambda _, r: r[0]["body"].update(secret="0" * 64))
    assert "stacked" in changed(lambda _, r: r[1]["body"]["deal"]["decks"]["build 4"].reverse())
    assert "pack was changed" in changed(lambda pack, _: pack["pack"].update(toll=0))
    assert "signature is wrong" in changed(lambda _, r: r[-1]["body"]["results"].pop(), saved)
    assert "cut short" in changed(lambda _, r: r.pop())
    assert "another key" in check(stored("standard"), Key().public)
    assert "unsigned" in check(stored("aborted"))
