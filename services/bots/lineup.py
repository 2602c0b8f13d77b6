"""The bots of a game at the terminal, kept beside its log so that it can be resumed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec

from littletown.aggregate.game.table import Table
from littletown.events.canonical import encode
from littletown.events.errors import Forbidden, InvalidInput
from littletown.services.bots.specs import check_bot
from littletown.services.referee import Seats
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


async def resume_lineup(
    journal: Journal,
    table: Table,
    people: Sequence[str],
    given: Mapping[str, str],
    *,
    allow_code: bool,
) -> tuple[list[str], dict[str, str]]:
    """Who is at the keyboard, by default all but the bots, and each bot by its player's name.

    The `people` and the `given` bots take their seats from the stored bots.
    """
    stored = await Seats(journal).bots(table.game) | await recall_bots(journal, table.game)
    bots = {name: bot for name, bot in stored.items() if name not in people} | dict(given)
    if table.status == "finished":
        bots = {}
    try:
        for name in bots.keys() - given.keys():
            check_bot(bots[name], allow_code=allow_code)
    except Forbidden as error:
        error.message += "; add --allow-code if you trust it"
        raise
    if given:
        await remember_bots(journal, table.game, stored | dict(given))
    return list(people) or [name for name in table.created.setup.players if name not in bots], bots
