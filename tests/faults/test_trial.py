"""A short run of the fault test. `scripts/faults` is the long one."""

import random
from collections import defaultdict
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from littletown.aggregate.game.procedure import moving
from littletown.aggregate.rules import legal_moves
from littletown.events.canonical import digest
from littletown.services.audit.keys import Key
from littletown.services.referee.writer import command_id
from littletown.services.store.broker.program import server_version
from tests.faults.checks import check_moves
from tests.faults.faults import KINDS, schedule
from tests.faults.players import Attempt
from tests.faults.trial import trial
from tests.games import random_log
from tests.servers import current_server

# An election takes seconds, so the short run has only the two faults that surely need one.
SHORT = ["kill_leader", "kill_everything", "kill_follower", "cut_acknowledgement", "cut_answer"]
# A 2.9 cluster can lose moves with its leader, as docs/operations.md says.
SPARING_THE_LEADER = ["kill_follower", "kill_referee", "cut_acknowledgement", "cut_answer"]


@pytest.mark.timeout(600)
def test_no_move_is_lost_or_doubled(tmp_path, program):
    kinds = SHORT if server_version(program) >= (2, 10) else SPARING_THE_LEADER
    outcome = trial(tmp_path, program=program, moves=300, faults=len(kinds), kinds=kinds, tables=4)
    assert outcome.problems == {}
    assert sorted(outcome.faults) == sorted(kinds)
    assert outcome.moves >= 300
    assert outcome.refused > 0


@pytest.mark.timeout(600)
def test_without_the_write_guard_moves_are_lost(tmp_path):
    outcome = trial(tmp_path, program=current_server(), moves=2000, faults=0, guard=False)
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
