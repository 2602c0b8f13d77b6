"""A short run of the fault test. `scripts/faults` is the long one."""

import random
from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

import pytest
from msgspec.structs import replace as changed

from littletown.aggregate.game.log import Log
from littletown.aggregate.game.procedure import giving_back, moving
from littletown.aggregate.packs.layers import default_pack
from littletown.aggregate.position.setup import set_up
from littletown.aggregate.rules import legal_moves
from littletown.events.canonical import digest
from littletown.events.records import Clock
from littletown.services.audit.keys import Key
from littletown.services.referee.writer import command_id
from littletown.services.store.broker.program import server_version
from tests.faults.checks import check_clocks, check_moves
from tests.faults.faults import KINDS, schedule
from tests.faults.players import Attempt
from tests.faults.trial import trial
from tests.games import random_log
from tests.servers import current_server

# An election takes seconds, so the short run has only the two faults that surely need one.
SHORT = ["kill_leader", "kill_everything", "kill_follower", "cut_acknowledgement", "cut_answer"]
SHORT += ["jump_clock", "refuse_credentials", "kill_worker"]
# A 2.9 cluster can lose moves with its leader, as docs/operations.md says.
SPARING_THE_LEADER = ["kill_follower", "kill_referee", "cut_acknowledgement", "cut_answer"]


@pytest.mark.timeout(600)
def test_no_move_is_lost_or_doubled(tmp_path, program):
    kinds = SHORT if server_version(program) >= (2, 10) else SPARING_THE_LEADER
    workers = 2 if "kill_worker" in kinds else 1
    outcome = trial(
        tmp_path,
        program=program,
        moves=300,
        faults=len(kinds),
        kinds=kinds,
        tables=4,
        workers=workers,
    )
    assert outcome.problems == {}
    assert sorted(outcome.faults) == sorted(kinds)
    assert outcome.moves >= 300
    assert outcome.refused > 0


@pytest.mark.timeout(600)
def test_without_the_write_guard_moves_are_lost(tmp_path):
    outcome = trial(
        tmp_path, program=current_server(), moves=2000, faults=0, kinds=[], without="guard"
    )
    assert outcome.problems["lost"]
    assert outcome.problems["failed audit"]


def test_a_schedule_follows_from_its_seed_and_has_every_fault():
    one, same, other = (schedule(random.Random(seed), 25, KINDS) for seed in (1, 1, 2))
    assert one == same != other
    assert sorted(one[: len(KINDS)]) == sorted(KINDS)


def test_each_way_in_which_a_move_can_go_wrong_is_noticed():
    log = random_log(moves=0)

    def play(key):
        move = legal_moves(log.table.state)[0]
        record = log.write(moving(log.table, move), 0, command_id("Red", key))
        receipt = Key().receipt(log.id, record.seq, digest(log.lines[-1]))
        return Attempt(log.id, "Red", key, str(move), receipt, None)

    def noticed(*attempts):
        problems = defaultdict(list)
        check_moves({log.id: log}, attempts, problems)
        return list(problems)

    made = play("a")
    assert noticed(made) == []
    assert noticed() == ["never asked for"]
    assert noticed(made, replace(made, key="b")) == ["lost"]
    assert noticed(replace(made, receipt=changed(made.receipt, hash="0" * 64))) == ["lost"]
    assert noticed(replace(made, receipt=None, refusal="stale")) == ["refused but stored"]
    play("a")
    assert noticed(made) == ["doubled"]


@pytest.mark.parametrize(
    "bank, outages, given_back, noticed",
    [
        (60_000, [], False, []),
        (60_000, [(1, 9)], True, []),
        (60_000, [(1, 9)], False, ["lost time"]),
        (8000, [], False, []),
        (8000, [(1, 9)], False, ["unfair time-out"]),
    ],
)
def test_time_that_an_outage_took_is_noticed(bank, outages, given_back, noticed):
    pack = default_pack("base")
    setup = set_up(pack, ["Red", "Blue"], "base", clock=Clock(bank))
    log = Log.create("a" * 12, setup, pack, "0" * 64)
    log.settle()
    if given_back:
        log.write(giving_back(log.table, 1000, 9500), 9500)
    log.settle(now=10_000)
    late = {log.id} if log.table.moves else set()
    if not late:
        log.play(legal_moves(log.table.state)[0], now=10_000)
    players = SimpleNamespace(sent={log.id: [0, 0.1, 10.1]}, late=late)
    problems = defaultdict(list)
    check_clocks({log.id: log}, players, outages, problems)
    assert list(problems) == noticed
