"""A bot that plays all of one player's games on a server, as the player's feed tells of them."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Self

from littletown.aggregate.views.view import View
from littletown.events.errors import LittleTownError
from littletown.services.bots.remote import RemoteBot
from littletown.services.runtime.tasks import stop_all

RETRY_SECONDS = 10.0
"""How long a game rests after a failure, such as a key that has still to be vouched for."""


class _Views:
    """One seat's views. A reader who falls behind gets only the newest, and only once."""

    def __init__(self, view: View) -> None:
        self._newest = view
        self._unread = asyncio.Event()
        self._unread.set()

    def put(self, view: View, *, again: bool) -> None:
        """`again` is for a new connection: a restored store may have lost the last move."""
        if again or view.head != self._newest.head:
            self._newest = view
            self._unread.set()

    def repeat(self) -> None:
        self._unread.set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> View:
        await self._unread.wait()
        self._unread.clear()
        return self._newest


async def play_all_games(
    bot: RemoteBot, on_end: Callable[[View], None], games: int | None = None
) -> None:
    """Plays until that many `games` have ended, or for ever. `on_end` gets each last view."""
    running: dict[str, tuple[_Views, asyncio.Task[None]]] = {}
    ended = 0
    try:
        async with aclosing(bot.client.follow_me()) as feed:
            async for event in feed:
                game, view = event.game, event.view
                if game is None or event.kind == "paired":
                    continue
                view = view or await bot.client.view(game)
                if view.status != "finished":
                    if game in running:
                        running[game][0].put(view, again=event.kind == "seated")
                    else:
                        bot.announce(view)
                        views = _Views(view)
                        running[game] = views, asyncio.create_task(_play(bot, game, views))
                elif event.kind == "ended":
                    if game in running:
                        await stop_all([running.pop(game)[1]])
                    on_end(view)
                    ended += 1
                    if ended == games:
                        return
    finally:
        await stop_all([task for _, task in running.values()])


async def _play(bot: RemoteBot, game: str, views: _Views) -> None:
    """A failure is told and tried again, and touches no other game."""
    told = None
    while True:
        try:
            await bot.play(await anext(views), views)
            return
        except Exception as error:
            cause = str(error) if isinstance(error, LittleTownError) else repr(error)
            if cause != told:
                bot.tell(f"Game {game}: {cause}. Trying again every {RETRY_SECONDS:g} seconds.")
            told = cause
        await asyncio.sleep(RETRY_SECONDS)
        views.repeat()
