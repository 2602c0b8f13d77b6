import multiprocessing
import os
import signal

import pytest

from littletown.events.errors import LittleTownError
from littletown.services.runtime.workers import open_workers


def test_a_killed_worker_gets_a_plain_message():
    with (
        pytest.raises(LittleTownError, match="a worker process was killed"),
        open_workers(1, signal.raise_signal, spawn=True) as submit,
    ):
        submit(signal.SIGKILL).result()


def test_workers_that_are_sending_large_results_can_be_stopped():
    def interrupted():
        with open_workers(2, os.urandom, spawn=True) as submit:
            results = [submit(1_000_000) for _ in range(20)]
            assert len(results[4].result()) == 1_000_000
            raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert set(multiprocessing.active_children()) <= before
