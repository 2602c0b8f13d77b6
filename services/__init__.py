"""What talks to the world: the store, the referee, HTTP, the audit, tournaments, bots, analysis."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from littletown.services.bots.bot import Bot
    from littletown.services.bots.named import built_in_bot
    from littletown.services.client.asynchronous import AsyncClient
    from littletown.services.client.blocking import Client
    from littletown.services.files.games import load_game, save_game
    from littletown.services.files.packs import load_pack

__all__ = ["AsyncClient", "Bot", "Client", "built_in_bot", "load_game", "load_pack", "save_game"]

_HOMES = {
    "AsyncClient": "client.asynchronous",
    "Bot": "bots.bot",
    "Client": "client.blocking",
    "built_in_bot": "bots.named",
    "load_game": "files.games",
    "load_pack": "files.packs",
    "save_game": "files.games",
}

if not TYPE_CHECKING:
    # Every command imports this package, and few of them should wait for an HTTP client.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
