"""Steps that several of the broker's tests take."""

import asyncio
import inspect

import pytest

from littletown.events.errors import LittleTownError
from littletown.services.runtime.settings import load_settings
from littletown.services.store.broker import open_journal


async def write(journal, subject, count, after=0):
    sequences = []
    for number in range(count):
        after = await journal.append(subject, b"%d" % number, after=after)
        sequences.append(after)
    return sequences


async def until(condition):
    async with asyncio.timeout(60):
        while True:
            met = condition()
            if await met if inspect.isawaitable(met) else met:
                return
            await asyncio.sleep(0.01)


async def refusal(awaitable):
    with pytest.raises(LittleTownError) as caught:
        await awaitable
    return caught.value


async def visit(url=None, **others):
    """Open the journal, write to it and close it."""
    async with open_journal(load_settings(nats_url=url, **others)) as journal:
        return await journal.append("visits", b"", after=await journal.end())
