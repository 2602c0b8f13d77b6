"""Background tasks."""

import asyncio
from collections.abc import Collection


async def stop_all(tasks: Collection[asyncio.Task[None]]) -> None:
    """Cancels them until they have ended: the NATS client can swallow a cancellation."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=0.2)
