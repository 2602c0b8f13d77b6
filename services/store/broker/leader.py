"""Reads that hold every acknowledged write.

A leader that is cut off from the other servers goes on answering for some seconds after they have
elected another. It would call a new token unknown, and the next move stale. So on a cluster an
answer counts only within a lease: the time in which no other leader can have been elected.
"""

import asyncio
import time

from littletown.services.store.broker import api, stream
from littletown.services.store.broker.entry import Entry
from littletown.services.store.broker.link import NatsLink


class Leader:
    def __init__(self, link: NatsLink, replicas: int) -> None:
        self._link = link
        self._alone = replicas == 1
        self._name = ""
        self._until = 0.0
        self._drops = link.drops
        self._renewing: asyncio.Task[None] | None = None

    async def get(self, **query: str | int) -> Entry | None:
        """One message, as `api.get` gives it."""
        if self._alone:
            return await api.get(self._link, **query)
        deadline = time.monotonic() + api.PATIENCE
        while True:
            if not self._has_lease():
                # Readers share one renewal, which runs on after they stop waiting for it.
                if not self._renewing or self._renewing.done():
                    self._renewing = asyncio.create_task(self._renew())
                    self._renewing.add_done_callback(lambda ran: ran.cancelled() or ran.exception())
                await asyncio.shield(self._renewing)
            lease = self._name, self._drops
            entry = await api.get(self._link, **query)
            if self._has_lease() and lease == (self._name, self._drops):
                return entry
            if time.monotonic() > deadline:
                raise api.leaderless(self._link)

    def _has_lease(self) -> bool:
        """A new connection may be to a server on the other side of a split."""
        return time.monotonic() < self._until and self._drops == self._link.drops

    async def _renew(self) -> None:
        asked, drops = time.monotonic(), self._link.drops
        cluster = (await stream.describe(self._link)).cluster or stream.Cluster()
        if self._name not in ("", cluster.leader):
            # As a split heals, both leaders answer until the old one has heard of the new.
            await asyncio.sleep(api.PAUSE)
        self._name, self._until, self._drops = cluster.leader, asked + cluster.lease_seconds, drops
