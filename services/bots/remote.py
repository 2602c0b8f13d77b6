"""A bot in a seat on someone else's server."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, suppress
from random import Random

from cachetools import LRUCache

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.rules import default_move, legal_moves
from littletown.aggregate.views.view import View
from littletown.events.errors import Conflict, IllegalMove, NotFound
from littletown.events.moves import Move
from littletown.services.bots.bot import BotFault, legal_answer
from littletown.services.bots.thinker import Thinker
from littletown.services.client.asynchronous import AsyncClient

_CACHED_PACKS = 16


class RemoteBot:
    """Only a referee can record a fault. So a fault is told here, and the turn is finished with
    the moves that a referee would make.
    """

    def __init__(
        self, client: AsyncClient, spec: str, seconds: float, tell: Callable[[str], None]
    ) -> None:
        self.client, self.tell = client, tell
        self._spec, self._seconds = spec, seconds
        self._packs: LRUCache[str, Pack] = LRUCache(_CACHED_PACKS)

    async def play_seat(self, game: str) -> View:
        """Joins and plays the seat of the client's token, and gives the view at the end."""
        async with aclosing(self._followed(game)) as views:
            self.announce(view := await anext(views))
            return await self.play(view, views)

    async def play(self, view: View, views: AsyncIterator[View]) -> View:
        """Acts on one seat's `view` and each later one that calls for it, and gives the last."""
        game, name, pack = view.game, view.viewer or "", await self._pack(view)
        async with AsyncExitStack() as stack:
            thinker = Thinker(self._spec, game, name, pack, self._seconds)
            stack.push_async_callback(thinker.close)
            faulted = False
            while view.status != "finished":
                own = next(player for player in view.players if player.name == name)
                if view.status == "waiting" and not own.joined:
                    with suppress(Conflict):
                        await self.client.join(game)
                elif view.to_move == name and not own.resigned and not view.paused:
                    state = sample_state(view, pack, Random(0))
                    faulted = faulted and view.phase in ("action", "upgrade")
                    move = default_move(state)
                    try:
                        if not faulted:
                            answer = await thinker.choose(view, legal_moves(state))
                            move = legal_answer(state, answer)
                    except BotFault as error:
                        where = f"Move {view.move + 1} of game {game}"
                        self.tell(f"{where}: {error}; default moves finish the turn.")
                        faulted = True
                    await self._send(view, move)
                view = await anext(views)
        return view

    def announce(self, view: View) -> None:
        self.tell(f"Playing {view.viewer} in game {view.game}.")

    async def _followed(self, game: str) -> AsyncGenerator[View]:
        """The view now, at each move that the seat is to make, and at the end."""
        head = None
        try:
            async with aclosing(self.client.follow_me(game)) as feed:
                async for event in feed:
                    # `seated` starts a connection, and a restored store may have lost a move.
                    if event.view and (event.kind == "seated" or event.view.head != head):
                        head = event.view.head
                        yield event.view
        except NotFound as error:
            if error.code != "no-such-route":
                raise
            async with aclosing(self._fetched(game)) as views:
                async for view in views:
                    yield view

    async def _fetched(self, game: str) -> AsyncGenerator[View]:
        """Release 0.1 has no feed for a seat, so the view is asked for after each event."""
        view = await self.client.view(game)
        yield view
        async with aclosing(self.client.follow(game, after=view.seq)) as feed:
            async for event in feed:
                if event.seq > view.seq:
                    view = await self.client.view(game)
                    yield view
        yield await self.client.view(game)

    async def _pack(self, view: View) -> Pack:
        pack = self._packs.get(view.pack) or await self.client.pack(view.game)
        self._packs[view.pack] = pack
        return pack

    async def _send(self, view: View, move: Move) -> None:
        try:
            await self.client.move(view.game, str(move), at=view.move)
        except Conflict:
            # The clock moved first, or a pause came, or another copy of this bot did.
            pass
        except IllegalMove as error:
            if error.code != "game-over":
                raise
