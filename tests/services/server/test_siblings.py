from copy import copy

import pytest

from littletown.services.client.wire import TooFast
from littletown.services.server.limits import Limits
from littletown.services.server.quotas import Quotas
from littletown.services.server.siblings import Siblings


def worker(siblings, number, limits):
    """A shallow copy shares its memory, as a forked one does."""
    quotas = Quotas(limits, lambda: 1000.0)
    quotas.siblings = copy(siblings)
    quotas.siblings.become(number)
    return quotas


def test_connections_add_up_and_a_replaced_worker_has_none():
    siblings, limits = Siblings(2), Limits(connections=8)
    one, two = (worker(siblings, number, limits) for number in range(2))
    one.count_connection(3)
    states = []
    for change in (3, 1, 1):
        two.count_connection(change)
        states.append((one.is_crowded, one.is_full))
    assert states == [(False, False), (True, False), (True, True)]
    worker(siblings, 1, limits)
    assert not one.is_crowded


def test_many_callers_neither_share_an_allowance_nor_free_one_that_is_used_up():
    quotas = worker(Siblings(), 0, Limits(forks=2))
    quotas.charge_fork("greedy")
    quotas.charge_fork("greedy")
    for number in range(50_000):
        quotas.charge_fork(f"caller {number}")
    with pytest.raises(TooFast):
        quotas.charge_fork("greedy")
