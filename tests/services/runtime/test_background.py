import asyncio
import multiprocessing
import os
import signal
import time

import pytest

from littletown.events.errors import Unreachable
from littletown.services.runtime.background import MOST_JOBS, Background


@pytest.fixture
def background():
    before = set(multiprocessing.active_children())
    yield (background := Background())
    background.close()
    assert set(multiprocessing.active_children()) <= before


async def test_all_who_ask_share_one_job_even_if_the_first_leaves(background):
    first, second, third, other = (
        asyncio.create_task(background.run(key, os.urandom, 16)) for key in "aaab"
    )
    await asyncio.sleep(0)
    first.cancel()
    assert await second == await third != await other
    assert await background.run("a", os.urandom, 16) != await second
    assert await background.run("", os.nice, 0) >= 10
    with pytest.raises(ValueError, match="invalid literal"):
        await background.run("", int, "x")


async def test_a_full_queue_refuses_at_once_and_closing_waits_for_no_job(background):
    jobs = [asyncio.create_task(background.run(n, time.sleep, 3600)) for n in range(MOST_JOBS)]
    await asyncio.sleep(0)
    with pytest.raises(Unreachable, match="busy"):
        await background.run("one more", time.sleep, 3600)
    background.close()
    assert {error.code for error in await asyncio.gather(*jobs, return_exceptions=True)} == {"busy"}


async def test_a_killed_process_is_replaced(background):
    with pytest.raises(Unreachable, match="busy"):
        await background.run("", signal.raise_signal, signal.SIGKILL)
    assert await background.run("", abs, -1) == 1
