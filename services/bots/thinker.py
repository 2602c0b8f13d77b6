"""An async wrapper for a bot, which thinks in a thread or process that ends when it is closed."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.views.view import View
from littletown.events.moves import Move
from littletown.services.bots.bot import BotFault, seed_from
from littletown.services.bots.built_ins import QUICK, built_in
from littletown.services.bots.specs import in_own_process, is_code

_OWN_SECONDS = 600.0
"""`search` is bound by its budget. This limit is only for a process that is stuck."""
_OVERRUN_SECONDS = 0.05


class Thinker:
    """One seat's bot in one game. Its seed comes from public facts, so it reveals no secret.

    Even `search` gets a process, since in a thread it would hold the interpreter's lock.
    """

    def __init__(self, spec: str, game: str, name: str, pack: Pack, seconds: float) -> None:
        seed = seed_from(game, name)
        self._own = None if is_code(spec) else built_in(spec, pack, seed)
        self._quick = spec in QUICK
        self._seconds = _OWN_SECONDS if self._own else seconds
        self._program = in_own_process(spec, name, pack, seed, self._seconds)
        self._thread: ThreadPoolExecutor | None = None
        self._busy = False
        self._closed = False

    async def choose(
        self, view: View, moves: Sequence[Move], time_left: float | None = None
    ) -> Move | str:
        """Raises `BotFault`. Someone else's bot gets no more than is left on the game's clock."""
        if self._own and (self._quick or len(moves) == 1):
            return self._own.choose(view, moves)
        if time_left is not None and not self._own:
            self._program.seconds = min(self._seconds, max(time_left, 0) + _OVERRUN_SECONDS)
        # A thread of its own: in a shared pool, bots that hang would keep the others waiting.
        self._thread = self._thread or ThreadPoolExecutor(1, "bot")
        self._busy = True
        return await asyncio.wrap_future(self._thread.submit(self._think, view, moves))

    async def close(self) -> None:
        self._closed = True
        if self._thread:
            if self._busy:
                self._program.interrupt()
            closing = self._thread.submit(self._program.close)
            self._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closing))

    def _think(self, view: View, moves: Sequence[Move]) -> Move | str:
        try:
            return self._program.choose(view, moves)
        except BotFault:
            if self._own is None or self._closed:
                raise
            # Our own bot's process was lost, and the same move can be found here.
            return self._own.choose(view, moves)
        finally:
            self._busy = False
