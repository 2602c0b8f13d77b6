"""A bot as an event loop needs it: thinking somewhere else, and gone when it is closed."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from littletown.aggregate.pack import Pack
from littletown.events.moves import Move
from littletown.projections.view import View
from littletown.services.bots.bot import BotFault, seed_from
from littletown.services.bots.built_ins import built_in
from littletown.services.bots.specs import in_own_process, is_code

_OWN_SECONDS = 600.0
"""`search` is bound by its budget. This limit is only for a process that is stuck."""


class Thinker:
    """One seat's bot in one game. Its seed is made of what is public, and so tells it nothing."""

    def __init__(self, spec: str, game: str, name: str, pack: Pack, seconds: float) -> None:
        seed = seed_from(game, name)
        self._own = None if is_code(spec) else built_in(spec, pack, seed)
        self._seconds = _OWN_SECONDS if self._own else seconds
        # In a thread, `search` would still hold the interpreter's lock against the event loop.
        apart = self._own is None or spec.startswith("search")
        self._program = in_own_process(spec, name, pack, seed) if apart else None
        self._thread = ThreadPoolExecutor(1, "bot")
        self._busy = False
        self._closed = False

    async def choose(
        self, view: View, moves: Sequence[Move], time_left: float | None = None
    ) -> Move | str:
        """Raises `BotFault`. It waits no longer than the seconds left on the game's clock."""
        if self._own and len(moves) == 1:
            return moves[0]
        if self._program:
            cut = self._seconds if time_left is None or self._own else max(time_left, 0) + 0.05
            self._program.seconds = min(self._seconds, cut)
        self._busy = True
        thinking = self._thread.submit(self._think, view, moves)
        return await asyncio.wrap_future(thinking)

    async def close(self) -> None:
        self._closed = True
        if self._program and self._busy:
            self._program.interrupt()
        closing = self._thread.submit(self._program.close) if self._program else None
        self._thread.shutdown(wait=False)
        if closing:
            await asyncio.shield(asyncio.wrap_future(closing))

    def _think(self, view: View, moves: Sequence[Move]) -> Move | str:
        try:
            if self._program:
                try:
                    return self._program.choose(view, moves)
                except BotFault:
                    # If our own bot's process was lost, the same move can be found here.
                    if self._own is None or self._closed:
                        raise
            assert self._own
            return self._own.choose(view, moves)
        finally:
            self._busy = False
