"""Which seats of a game the server plays. It is kept beside the log, so any referee can take over."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec

from littletown.events.canonical import encode
from littletown.events.errors import InvalidInput, did_you_mean, quoted
from littletown.events.text import name_key
from littletown.services.bots.specs import check_bot
from littletown.services.broker import Journal, Overtaken


def check_seating(
    players: Sequence[str], bots: Mapping[str, str], *, allow_code: bool = False
) -> dict[str, str]:
    """Each bot's spec under its player's stored name, or a refusal."""
    names = {name_key(name): name for name in players}
    seating = {}
    for given, spec in bots.items():
        name = names.get(name_key(given))
        if name is None:
            hint = did_you_mean(given, players)
            raise InvalidInput("bad-bot", f"the bot's seat {quoted(given)} is no player's{hint}")
        if name in seating:
            raise InvalidInput("bad-bot", f"{quoted(name)} is given two bots")
        seating[name] = check_bot(spec, allow_code=allow_code)
    return seating


async def seat_bots(
    journal: Journal, game: str, seating: Mapping[str, str], *, subject: str = "bots"
) -> None:
    """A game's first seating stands, so a request that is sent again changes nothing."""
    if seating:
        with suppress(Overtaken):
            await journal.append(f"{subject}.{game}", encode(dict(seating)), after=0)


async def seated_bots(journal: Journal, game: str, *, subject: str = "bots") -> dict[str, str]:
    entry = await journal.first(f"{subject}.{game}")
    return read_seating(entry.data) if entry else {}


def read_seating(data: bytes) -> dict[str, str]:
    try:
        return msgspec.json.decode(data, type=dict[str, str])
    except msgspec.DecodeError:
        raise InvalidInput("bad-bot", "the stored list of a game's bots can't be read") from None
