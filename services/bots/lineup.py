"""The bots of a game at the terminal, kept beside its log so that it can be resumed."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec

from littletown.events.canonical import encode
from littletown.events.errors import InvalidInput
from littletown.services.store.broker import Journal, Overtaken


async def remember_bots(journal: Journal, game: str, bots: Mapping[str, str]) -> None:
    """Stores them apart from `bots.GAME`, because they may name code that no server may run."""
    while True:
        last = await journal.last(f"play.{game}")
        with suppress(Overtaken):
            await journal.append(f"play.{game}", encode(bots), after=last.sequence if last else 0)
            return


async def recall_bots(journal: Journal, game: str) -> dict[str, str]:
    """The stored bots. Check them first: anyone who can write to the store can set them."""
    last = await journal.last(f"play.{game}")
    try:
        return msgspec.json.decode(last.data, type=dict[str, str]) if last else {}
    except msgspec.DecodeError:
        raise InvalidInput("bad-bot", f"the stored bots of game {game} can't be read") from None
