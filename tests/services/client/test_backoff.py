import math
from itertools import islice

from littletown.services.client.backoff import LONGEST_PAUSE_SECONDS, pauses


def slept(patience, most=1000):
    taken = []
    for pause in islice(pauses(patience, lambda: sum(taken)), most):
        taken.append(pause)
    return taken


def test_it_starts_quickly_and_gives_up_when_its_patience_ends():
    taken = slept(20)
    assert taken[0] <= 0.05
    assert 18 < sum(taken) <= 20
    assert slept(0) == []


def test_a_long_outage_gets_few_tries_that_are_not_in_step():
    late = slept(math.inf)[-500:]
    assert LONGEST_PAUSE_SECONDS / 2 <= min(late) < max(late) <= LONGEST_PAUSE_SECONDS
    assert max(late) - min(late) > 1
