"""A game's feed for spectators' pages. It brings all that they show, so they ask for nothing."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncGenerator
from contextlib import aclosing
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import replace

from littletown.aggregate.game.log import Log
from littletown.events.errors import Unreachable
from littletown.projections.timeline import Moment, timeline
from littletown.services.pages.scene import Drawn, draw_stored
from littletown.services.server.compressed import Compressed
from littletown.services.server.feeds import KEEP_ALIVE, OPENING
from littletown.services.server.service import Service

_EVENT = b'id: %d\ndata: {"seq":%d,"kind":"%b","now":%d,"drawn":"%b"}\n\n'


class _Drawing:
    """A game's newest scene, which all its readers share. `before` is the `seq` of the last one."""

    def __init__(self, service: Service) -> None:
        self.seq = self.before = -1
        self.sealed = False
        self._service = service
        self._whole: Drawn | None = None
        self._changed: Drawn | None = None
        self._moments: list[Moment] = []
        self._updates: dict[tuple[int, bool], bytes] = {}
        self._drawing: asyncio.Task[None] | None = None

    async def catch_up(self, log: Log) -> None:
        """Moves that come faster than they can be drawn are drawn as one."""
        wanted = log.table.seq
        while self.seq < wanted:
            if self._drawing is None or self._drawing.done():
                self._drawing = asyncio.create_task(self._draw(log))
            await asyncio.shield(self._drawing)

    def update(self, after: int, *, whole: bool) -> bytes:
        """The moments past `after`, and the scene with all its parts or those that changed.

        It is JSON in gzip in base64, since a feed is text and is not compressed as a whole.
        """
        if (after, whole) not in self._updates:
            scene = self._whole if whole else self._changed
            told = msgspec.json.encode({"moments": self._moments[after + 1 :], "scene": scene})
            self._updates[after, whole] = b64encode(Compressed(told).gzip())
        return self._updates[after, whole]

    async def _draw(self, log: Log) -> None:
        await self._service.priority.feeds.turn()
        released = await self._service.referee.released(log)
        old = self._whole.parts if self._whole else {}
        new = self._whole = draw_stored(log, None, None, released=released)
        self._changed = replace(new, parts=dict(new.parts.items() - old.items()))
        self._moments += timeline(log, self.seq)
        self.before, self.seq, self.sealed = self.seq, log.table.seq, log.table.sealed is not None
        self._updates = {}


_drawings = WeakValueDictionary[tuple[Service, str], _Drawing]()


async def scene_events(service: Service, log: Log, after: int) -> AsyncGenerator[bytes, None]:
    """Every moment past record `after` comes once. A slow reader skips scenes, not moments."""
    drawing = _drawings.setdefault((service, log.id), _Drawing(service))
    shown = None
    yield OPENING
    async with aclosing(service.feeds.changes(log, after)) as changes:
        async for changed in changes:
            if changed is None:
                yield KEEP_ALIVE
                continue
            try:
                await drawing.catch_up(changed)
            except Unreachable:
                return
            if drawing.seq > after:
                update = drawing.update(after, whole=shown != drawing.before)
                shown = after = drawing.seq
                kind = b"sealed" if drawing.sealed else b"drawn"
                yield _EVENT % (after, after, kind, service.referee.now(), update)
