"""`littletown play --web`: one game in the browser, on a server that lasts until Ctrl-C."""

import asyncio
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from littletown.aggregate.game.log import Log
from littletown.cli.play_sessions import WebSession, keep_session, recall_session
from littletown.cli.session import say, settings, tell
from littletown.events.errors import InvalidInput
from littletown.services.bots import play_seats
from littletown.services.operations.web_server import Server, serving, stop_signals
from littletown.services.referee import Referee, Seats
from littletown.services.server.service import Service
from littletown.services.store.broker import Entry

Seating = tuple[Log, list[str], dict[str, str]]
"""The game, the people at this computer, and each bot under its player's name."""


async def play_in_browser(
    game: str | None, seat: Callable[[Referee], Awaitable[Seating]], seconds: float
) -> None:
    """`game` is the stored game to go on with, as it was typed."""
    data_dir = settings().data_dir
    earlier = recall_session(data_dir, game)
    async with _serving_as_before(earlier) as server:
        log, people, bots = await seat(server.service.referee)
        tokens = await _working_tokens(server.service.seats, log.id, people, earlier.tokens)
        port = int(server.url.rpartition(":")[2])
        keep_session(data_dir, log.id, WebSession(port, earlier.operator, tokens))
        if game and earlier.port not in (0, port):
            tell(f"The port {earlier.port} is in use, so an open tab needs the new link.")
        page = f"{server.url}/games/{log.id}#operator={earlier.operator}"
        links = {name: f"{page}&token={tokens[name]}" for name in people}
        with stop_signals() as stopped:
            for name, link in (links or {"Watch": page}).items():
                say(f"{name}: {link}")
                _open(link)
            sys.stdout.flush()
            tell(f"Ctrl-C stops the server. `littletown play --web {log.id}` goes on later.")
            playing = asyncio.create_task(_play_bots(server.service, log.id, bots, seconds))
            playing.add_done_callback(lambda _: stopped.set())
            await stopped.wait()
        if playing.done():
            playing.result()
        playing.cancel()
        await asyncio.wait([playing])


@asynccontextmanager
async def _serving_as_before(earlier: WebSession) -> AsyncIterator[Server]:
    """On the same port if it is free. The stored operator token is left for `serve` to show."""
    on_port = partial(serving, settings(), operator_token=earlier.operator)
    async with AsyncExitStack() as stack:
        try:
            server = await stack.enter_async_context(on_port(port=earlier.port))
        except InvalidInput as error:
            if error.code != "bad-address":
                raise
            server = await stack.enter_async_context(on_port(port=0))
        yield server


async def _working_tokens(
    seats: Seats, game: str, people: list[str], kept: dict[str, str]
) -> dict[str, str]:
    """The kept tokens that still work, and a new one for each of the `people` who has none."""
    tokens = {name: kept[name] for name in kept if await seats.holder(game, kept[name]) == name}
    lacking = [name for name in people if name not in tokens]
    return tokens | (await seats.add(game, lacking) if lacking else {})


def _open(link: str) -> None:
    """With no screen, `webbrowser` would start a text browser in this terminal."""
    screen = any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
    if screen or sys.platform in ("darwin", "win32"):
        # It waits for some browsers to close.
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


async def _play_bots(service: Service, game: str, bots: dict[str, str], seconds: float) -> None:
    changed = asyncio.Event()

    def notice(entry: Entry) -> None:
        if entry.subject == f"game.{game}":
            changed.set()

    with service.watch.listening(notice), service.watch.following(game):
        while True:
            changed.clear()
            await play_seats(service.referee, game, bots, allow_code=True, seconds=seconds)
            await changed.wait()
