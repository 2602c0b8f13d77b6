"""`littletown play --web`: one game in the browser, on a server that lasts until Ctrl-C."""

import asyncio
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable

from littletown.aggregate.game.log import Log
from littletown.cli.session import say, settings, tell
from littletown.services.bots import play_seats
from littletown.services.operations.web_server import serving, stop_signals
from littletown.services.referee import Referee
from littletown.services.server.service import Service
from littletown.services.store.broker import Entry

Seating = tuple[Log, list[str], dict[str, str]]
"""The game, the people at this computer, and each bot under its player's name."""


async def play_in_browser(seat: Callable[[Referee], Awaitable[Seating]], seconds: float) -> None:
    # A token for this run only. The stored one is left for `serve`, which shows it just once.
    operator = secrets.token_hex(24)
    async with serving(settings(), operator_token=operator) as server:
        log, people, bots = await seat(server.service.referee)
        page = f"{server.url}/games/{log.id}#operator={operator}"
        tokens = await server.service.seats.issue(log.id, people)
        links = {name: f"{page}&token={token}" for name, token in tokens.items()}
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

    with service.watch.listening(notice):
        while True:
            changed.clear()
            await play_seats(service.referee, game, bots, allow_code=True, seconds=seconds)
            await changed.wait()
