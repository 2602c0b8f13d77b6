"""A short run of scripts/losses."""

import pytest

from tests.losses.trial import run_trial


@pytest.mark.parametrize("seed", range(4))
def test_every_cut_and_flipped_bit_is_reported_and_has_a_way_out(tmp_path, program, seed):
    outcome = run_trial(tmp_path, program, seed, harmed=True)
    assert outcome.reported
    assert outcome.failures == []


@pytest.mark.parametrize("seed", [0, 2])
def test_a_stop_or_a_kill_raises_no_alarm(tmp_path, program, seed):
    outcome = run_trial(tmp_path, program, seed, harmed=False)
    assert (outcome.reported, outcome.failures) == (False, [])


def test_without_the_marks_the_trial_fails(tmp_path, program):
    outcome = run_trial(tmp_path, program, 0, harmed=True, forget_marks=True)
    assert any("played on" in failure for failure in outcome.failures)
